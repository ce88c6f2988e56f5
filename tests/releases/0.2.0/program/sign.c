#include <string.h>

#include "../c/t.h"
#include "../external/e.h"

/* Signs a message with each of two bundles. Returns 0 if they agree, and the signature holds. */
int sign(uint8_t sig[T_SIGNATURE_BYTES], const uint8_t priv[T_PRIVATE_KEY_BYTES], const uint8_t *msg, size_t len)
{
    uint8_t digest[T_HASH_BYTES], pub[T_PUBLIC_KEY_BYTES], other[E_SIGNATURE_BYTES];
    t_hash_ctx hash;

    t_hash_init(&hash);
    t_hash_update(&hash, msg, len);
    t_hash_final(&hash, digest);
    return t_ecdsa_sign(sig, priv, digest, sizeof digest, NULL) != T_OK
        || e_ecdsa_sign(other, priv, digest, sizeof digest, NULL) != E_OK
        || memcmp(sig, other, sizeof other) != 0
        || t_public_key(pub, priv) != T_OK
        || t_ecdsa_verify(sig, pub, digest, sizeof digest) != T_OK;
}

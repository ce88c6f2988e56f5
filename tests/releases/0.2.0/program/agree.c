#include "t.h"

void feed(void) {}

/* The secret that the owners of two private keys share. */
int agree(uint8_t secret[T_SECRET_BYTES], const uint8_t ours[T_PRIVATE_KEY_BYTES], const uint8_t theirs[T_PRIVATE_KEY_BYTES])
{
    uint8_t peer[T_PUBLIC_KEY_BYTES];
    int status = t_public_key(peer, theirs);

    return status == T_OK ? t_ecdh(secret, ours, peer) : status;
}

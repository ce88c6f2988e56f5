/* The hash of the bundle in external/: that of the bundle in c/, behind functions that return nothing. */
#include "../c/t.h"

typedef t_hash_ctx e_hash_ctx;
static inline void e_hash_init(e_hash_ctx *ctx) { t_hash_init(ctx); }
static inline void e_hash_update(e_hash_ctx *ctx, const uint8_t *msg, size_t len) { t_hash_update(ctx, msg, len); }
static inline void e_hash_final(e_hash_ctx *ctx, uint8_t *digest) { t_hash_final(ctx, digest); }

/* The Castagnoli checksum (RFC 3720), by the processor's own instruction where it has one. */
#ifndef TROP_FORMAT_CRC32C_H
#define TROP_FORMAT_CRC32C_H

#include <stddef.h>
#include <stdint.h>

/* Extends crc, the checksum of all earlier bytes. Start from 0. */
uint32_t trop_crc32c(uint32_t crc, const void *bytes, size_t size);

/* The same by table, which is what other processors run. */
uint32_t trop_crc32c_portable(uint32_t crc, const void *bytes, size_t size);

#endif

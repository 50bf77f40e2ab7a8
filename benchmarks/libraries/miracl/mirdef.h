// MIRACL's configuration for a 32-bit little-endian ARM, in C alone and with integers only.
#ifndef MIRDEF_H
#define MIRDEF_H

#define MIRACL 32
#define MR_LITTLE_ENDIAN
#define MR_NOASM

#define MR_BITSINCHAR 8
#define MR_IBITS 32
#define MR_LBITS 32
#define MAXBASE ((mr_small)1 << (MIRACL - 1))

#define mr_utype int
#define mr_dltype long long
#define mr_unsign32 unsigned int
#define mr_unsign64 unsigned long long

#endif

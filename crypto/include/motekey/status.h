/* What a motekey call returns. Each function's header says which of these it can give. */
#ifndef MOTEKEY_STATUS_H
#define MOTEKEY_STATUS_H

/* Ends each public enum. On the AVR it keeps the enum as wide as an int under -fshort-enums too, so
 * that a program and the library agree on structures and on what callbacks return. `make firmware`
 * compiles the two alike, and there a byte does. */
#if defined(__AVR__) && defined(MK_BUILDING_FIRMWARE)
#define MK_ENUM_PACKING __attribute__((packed))
#define MK_ENUM_WIDTH(name)
#elif defined(__AVR__)
#define MK_ENUM_PACKING
#define MK_ENUM_WIDTH(name) name = 0x7fff
#else
#define MK_ENUM_PACKING
#define MK_ENUM_WIDTH(name)
#endif

/* The numbers never change. Later releases may add errors: treat any negative value as one. */
typedef enum MK_ENUM_PACKING {
    MK_OK = 0,
    MK_AGAIN = 1,            /* not finished: call the step function again */
    MK_ERR_ARGUMENT = -1,    /* an argument is outside what the header allows */
    MK_ERR_STATE = -2,       /* the call does not fit what the context is doing */
    MK_ERR_SPACE = -3,       /* a buffer or a table is too small */
    MK_ERR_UNSUPPORTED = -4, /* a curve, suite, method or format version that this build lacks */
    MK_ERR_SCALAR = -5,      /* a private key outside 1 .. n - 1 */
    MK_ERR_POINT = -6,       /* a public key that is malformed or not on the curve */
    MK_ERR_SIGNATURE = -7,   /* a signature that does not verify */
    MK_ERR_AUTH = -8,        /* a MAC or a MIC that does not verify */
    MK_ERR_FORMAT = -9,      /* a malformed message, frame or record */
    MK_ERR_CREDENTIAL = -10, /* a credential that is unknown or refused */
    MK_ERR_REPLAY = -11,     /* a frame counter that was seen before */
    MK_ERR_NO_KEY = -12,     /* no key for this peer, or none provisioned for this node */
    MK_ERR_NO_SEED = -13,    /* no seed for the random generator */
    MK_ERR_PEER = -14,       /* the peer reported an error */
    MK_ENUM_WIDTH(MK_STATUS_WIDTH)
} mk_status;

#endif

//go:build !purego

#include "textflag.h"

// REPEAT fills a vector with the low byte of AX.
#define REPEAT(vector) \
	IMUL3L $0x01010101, AX, AX; \
	MOVL   AX, vector;          \
	PSHUFL $0, vector, vector

// LOAD reads the group at SI into X0 to X3.
#define LOAD \
	MOVOU 0(SI), X0;  \
	MOVOU 16(SI), X1; \
	MOVOU 32(SI), X2; \
	MOVOU 48(SI), X3

// GATHER puts the top bit of each byte of X0 to X3 into AX. It overwrites BX, CX and DX.
#define GATHER \
	PMOVMSKB X0, AX;  \
	PMOVMSKB X1, BX;  \
	PMOVMSKB X2, CX;  \
	PMOVMSKB X3, DX;  \
	SHLQ     $16, BX; \
	SHLQ     $32, CX; \
	SHLQ     $48, DX; \
	ORQ      BX, AX;  \
	ORQ      DX, CX;  \
	ORQ      CX, AX

// EITHER sets the bytes of a vector that equal those of X4 or X5, and clears the others. It overwrites X6.
#define EITHER(vector) \
	MOVO    vector, X6; \
	PCMPEQB X4, vector; \
	PCMPEQB X5, X6;     \
	POR     X6, vector

// func eitherInGroups(masks []uint64, groups []group, a, b byte)
TEXT ·eitherInGroups(SB), NOSPLIT, $0-50
	MOVQ    masks_base+0(FP), DI
	MOVQ    groups_base+24(FP), SI
	MOVQ    groups_len+32(FP), R8
	MOVBLZX a+48(FP), AX
	REPEAT(X4)
	MOVBLZX b+49(FP), AX
	REPEAT(X5)

next:
	LOAD
	EITHER(X0)
	EITHER(X1)
	EITHER(X2)
	EITHER(X3)
	GATHER
	MOVQ AX, (DI)
	ADDQ $8, DI
	ADDQ $64, SI
	DECQ R8
	JNZ  next
	RET

// func equalInGroup(bytes *group, c byte) uint64
TEXT ·equalInGroup(SB), NOSPLIT, $0-24
	MOVQ    bytes+0(FP), SI
	MOVBLZX c+8(FP), AX
	REPEAT(X4)
	LOAD
	PCMPEQB X4, X0
	PCMPEQB X4, X1
	PCMPEQB X4, X2
	PCMPEQB X4, X3
	GATHER
	MOVQ    AX, ret+16(FP)
	RET

// func maybeSpaceInGroup(bytes *group) uint64
// The comparison is signed, so no byte outside ASCII is greater than the space.
TEXT ·maybeSpaceInGroup(SB), NOSPLIT, $0-16
	MOVQ    bytes+0(FP), SI
	MOVL    $0x20, AX
	REPEAT(X4)
	LOAD
	PCMPGTB X4, X0
	PCMPGTB X4, X1
	PCMPGTB X4, X2
	PCMPGTB X4, X3
	GATHER
	NOTQ    AX
	MOVQ    AX, ret+8(FP)
	RET

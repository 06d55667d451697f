#include "textflag.h"

// func prefetchRows(first unsafe.Pointer, stride uintptr, rows []int32)
TEXT ·prefetchRows(SB), NOSPLIT, $0-40
	MOVD first+0(FP), R0
	MOVD stride+8(FP), R1
	MOVD rows_base+16(FP), R2
	MOVD rows_len+24(FP), R3
	CBZ  R3, done

next:
	MOVW.P 4(R2), R4
	MUL    R1, R4, R4
	ADD    R0, R4, R4
	PRFM   (R4), PLDL1KEEP
	SUB    $1, R3
	CBNZ   R3, next

done:
	RET

#include "textflag.h"

// func prefetchRows(first unsafe.Pointer, stride uintptr, rows []int32)
TEXT ·prefetchRows(SB), NOSPLIT, $0-40
	MOVQ  first+0(FP), DI
	MOVQ  stride+8(FP), BX
	MOVQ  rows_base+16(FP), SI
	MOVQ  rows_len+24(FP), CX
	TESTQ CX, CX
	JZ    done

next:
	MOVLQSX    (SI), AX
	IMULQ      BX, AX
	PREFETCHT0 (DI)(AX*1)
	ADDQ       $4, SI
	DECQ       CX
	JNZ        next

done:
	RET

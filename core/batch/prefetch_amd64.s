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

// func prefetchStrings(first unsafe.Pointer, stride uintptr, n int)
TEXT ·prefetchStrings(SB), NOSPLIT, $0-24
	MOVQ  first+0(FP), SI
	MOVQ  stride+8(FP), BX
	MOVQ  n+16(FP), CX
	TESTQ CX, CX
	JZ    done

next:
	MOVQ       0(SI), DI
	MOVQ       8(SI), AX
	PREFETCHT1 (DI)
	PREFETCHT1 -1(DI)(AX*1)
	SHRQ       $1, AX
	PREFETCHT1 (DI)(AX*1)
	ADDQ       BX, SI
	DECQ       CX
	JNZ        next

done:
	RET

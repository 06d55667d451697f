#include "textflag.h"

// The first two words of a goroutine's descriptor are the bounds of its stack.
TEXT ·StackUsed(SB), NOSPLIT, $0-8
	MOVD 8(g), R0
	MOVD RSP, R1
	SUB  R1, R0
	MOVD R0, ret+0(FP)
	RET

// R26 holds the closure and R16 is scratch. Arguments and the stack pass through untouched.
TEXT relay<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD 8(R26), R26
	MOVD (R26), R16
	JMP  (R16)

TEXT ·relayCode(SB), NOSPLIT, $0-8
	MOVD $relay<>(SB), R0
	MOVD R0, ret+0(FP)
	RET

#include "textflag.h"

// The first two words of a goroutine's descriptor are the bounds of its stack.
TEXT ·StackUsed(SB), NOSPLIT, $0-8
	MOVQ (TLS), CX
	MOVQ 8(CX), AX
	SUBQ SP, AX
	MOVQ AX, ret+0(FP)
	RET

// DX holds the closure and R12 is scratch. Arguments and the stack pass through untouched.
TEXT relay<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ 8(DX), DX
	MOVQ (DX), R12
	JMP  R12

TEXT ·relayCode(SB), NOSPLIT, $0-8
	LEAQ relay<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

#include "textflag.h"

// INNER is Stencil.inner for numbers of SIZE bytes. The last vector overlaps the one before it,
// so that no cell is left over. Y11 masks the sign off, and Y12, Y13, Y14 and Y10 hold the stencil.
#define INNER(SIZE, SPLAT, ADD, MUL, COMPARE, SHIFT) \
	SPLAT    (0*SIZE)(R8), Y12        \
	SPLAT    (1*SIZE)(R8), Y13        \
	SPLAT    (2*SIZE)(R8), Y14        \
	SPLAT    (3*SIZE)(R8), Y10        \
	VPCMPEQD Y11, Y11, Y11            \
	SHIFT    $1, Y11, Y11             \
	SUBQ     $32, CX                  \
	XORQ     AX, AX                   \
next:                                 \
	CMPQ     AX, CX                   \
	CMOVQGT  CX, AX                   \
	VMOVUPS  -SIZE(SI)(AX*1), Y0      \
	ADD      SIZE(SI)(AX*1), Y0, Y0   \
	VMOVUPS  -SIZE(DX)(AX*1), Y1      \
	ADD      SIZE(DX)(AX*1), Y1, Y1   \
	ADD      Y1, Y0, Y0               \
	VMOVUPS  (SI)(AX*1), Y1           \
	ADD      (DX)(AX*1), Y1, Y1       \
	VMOVUPS  -SIZE(BX)(AX*1), Y2      \
	ADD      SIZE(BX)(AX*1), Y2, Y2   \
	ADD      Y2, Y1, Y1               \
	ADD      Y1, Y0, Y0               \
	MUL      Y13, Y0, Y0              \
	MUL      (BX)(AX*1), Y12, Y1      \
	ADD      Y0, Y1, Y0               \
	MUL      Y14, Y0, Y0              \
	VANDPS   Y11, Y0, Y1              \
	COMPARE  $1, Y10, Y1, Y1          \
	VANDNPS  Y0, Y1, Y0               \
	VMOVUPS  Y0, (DI)(AX*1)           \
	CMPQ     AX, CX                   \
	LEAQ     32(AX), AX               \
	JLT      next                     \
	VZEROUPPER

// func inner32AVX2(out, above, row, below, stencil unsafe.Pointer, bytes int)
TEXT ·inner32AVX2(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ above+8(FP), SI
	MOVQ row+16(FP), BX
	MOVQ below+24(FP), DX
	MOVQ stencil+32(FP), R8
	MOVQ bytes+40(FP), CX
	INNER(4, VBROADCASTSS, VADDPS, VMULPS, VCMPPS, VPSRLD)
	RET

// func inner64AVX2(out, above, row, below, stencil unsafe.Pointer, bytes int)
TEXT ·inner64AVX2(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ above+8(FP), SI
	MOVQ row+16(FP), BX
	MOVQ below+24(FP), DX
	MOVQ stencil+32(FP), R8
	MOVQ bytes+40(FP), CX
	INNER(8, VBROADCASTSD, VADDPD, VMULPD, VCMPPD, VPSRLQ)
	RET

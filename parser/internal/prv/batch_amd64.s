//go:build !purego

#include "textflag.h"

#define SPLAT(word, x, y) \
	MOVL         $word, AX \
	VMOVD        AX, x     \
	VPBROADCASTD x, y

// BITS gathers a bit from each byte of two vectors.
#define BITS(low, high, dst) \
	VPMOVMSKB low, dst \
	VPMOVMSKB high, AX \
	SHLQ      $32, AX  \
	ORQ       AX, dst

// CLASSIFY marks the line ends and the separators among 32 bytes, and clears in
// Y15 those that are neither these, line feeds nor digits. The colon follows the
// digits in ASCII, so one addition moves all eleven to the top of the signed bytes.
#define CLASSIFY(offset, ends, separators) \
	VMOVDQU  offset(SI)(DX*1), Y0         \
	VPCMPEQB Y9, Y0, ends                 \
	VPCMPEQB Y10, Y0, Y5                  \
	VPCMPEQB Y11, Y0, separators          \
	VPOR     ends, separators, separators \
	VPADDB   Y12, Y0, Y0                  \
	VPCMPGTB Y13, Y0, Y0                  \
	VPOR     ends, Y5, Y5                 \
	VPOR     Y5, Y0, Y0                   \
	VPAND    Y0, Y15, Y15

// LINE_END writes the number of fields up to the first line end left in R9.
#define LINE_END(offset) \
	BLSMSKQ R9, AX          \
	BLSRQ   R9, R9          \
	ANDQ    R8, AX          \
	POPCNTQ AX, AX          \
	ADDL    R10, AX         \
	MOVW    AX, offset(R13)

// SEPARATOR writes the position of the first separator left in R8.
#define SEPARATOR(offset) \
	TZCNTQ R8, AX          \
	BLSRQ  R8, R8          \
	ADDL   DX, AX          \
	MOVW   AX, offset(R13)

#define FOUR_SEPARATORS(offset) \
	SEPARATOR(offset)     \
	SEPARATOR((offset+2)) \
	SEPARATOR((offset+4)) \
	SEPARATOR((offset+6))

// func findSeparators(text *byte, strides int, lineEnd byte, separators, lineEnds *uint16) (lines int)
//
// Each stride writes as many entries as it is likely to have, which costs less
// than a mispredicted loop. The next stride overwrites the surplus.
TEXT ·findSeparators(SB), NOSPLIT, $0-48
	MOVQ text+0(FP), SI
	MOVQ strides+8(FP), CX
	MOVQ separators+24(FP), DI
	MOVQ lineEnds+32(FP), BX

	MOVBLZX      lineEnd+16(FP), AX
	VMOVD        AX, X9
	VPBROADCASTB X9, Y9
	SPLAT(0x0a0a0a0a, X10, Y10) // line feed
	SPLAT(0x3a3a3a3a, X11, Y11) // colon
	SPLAT(0x45454545, X12, Y12) // 127 - colon
	SPLAT(0x74747474, X13, Y13) // 127 - 11
	VPCMPEQB Y15, Y15, Y15
	XORL     DX, DX             // position
	XORL     R10, R10           // fields
	XORL     R11, R11           // lines

stride:
	CLASSIFY(0, Y1, Y2)
	CLASSIFY(32, Y3, Y4)
	BITS(Y1, Y3, R9)
	BITS(Y2, Y4, R8)
	LEAQ    (BX)(R11*2), R13
	POPCNTQ R9, AX
	ADDQ    AX, R11

lines:
	LINE_END(0)
	LINE_END(2)
	ADDQ  $4, R13
	TESTQ R9, R9
	JNZ   lines

	LEAQ    (DI)(R10*2), R13
	POPCNTQ R8, AX
	ADDQ    AX, R10
	FOUR_SEPARATORS(0)
	FOUR_SEPARATORS(8)
	FOUR_SEPARATORS(16)

separators:
	FOUR_SEPARATORS(24)
	ADDQ  $8, R13
	TESTQ R8, R8
	JNZ   separators

	ADDQ $64, DX
	DECQ CX
	JNZ  stride

	VPMOVMSKB Y15, AX
	INCL      AX
	CMOVQNE   CX, R11
	MOVQ      R11, lines+40(FP)
	VZEROUPPER
	RET

// The 16 bytes from offset n shuffle n+1 digits to the end of a vector, behind zeros.
DATA align<>+0(SB)/8, $0x8080808080808080
DATA align<>+8(SB)/8, $0x0080808080808080
DATA align<>+16(SB)/8, $0x0807060504030201
DATA align<>+24(SB)/8, $0x000f0e0d0c0b0a09
GLOBL align<>(SB), RODATA|NOPTR, $32

// MEASURE reads a field's separator, and leaves its digits, less one, in AX.
#define MEASURE(offset, previous, separator) \
	MOVWLZX offset(BX), separator \
	LEAQ    -2(separator), AX     \
	SUBQ    previous, AX          \
	ORQ     AX, R10               \
	ANDL    $15, AX

// TWO_FIELDS leaves each of two fields in a half of y, as four numbers of four digits.
// The subtraction stops at zero, which is what a line feed becomes.
#define TWO_FIELDS(offset, x, y) \
	MEASURE(offset, R8, R9)             \
	VMOVDQU     1(SI)(R8*1), x          \
	VMOVDQU     (DX)(AX*1), X2          \
	MEASURE((offset+2), R9, R8)         \
	VINSERTI128 $1, 1(SI)(R9*1), y, y   \
	VINSERTI128 $1, (DX)(AX*1), Y2, Y2  \
	VPSHUFB     Y2, y, y                \
	VPSUBUSB    Y10, y, y               \
	VPMADDUBSW  Y11, y, y               \
	VPMADDWD    Y12, y, y

// func convertFields(text *byte, fours int, separators *uint16, fields *int64) (ok bool)
TEXT ·convertFields(SB), NOSPLIT, $0-33
	MOVQ text+0(FP), SI
	MOVQ fours+8(FP), CX
	MOVQ separators+16(FP), BX
	MOVQ fields+24(FP), DI
	LEAQ align<>(SB), DX
	SPLAT(0x30303030, X10, Y10) // the digit 0
	SPLAT(0x010a010a, X11, Y11) // 10, 1
	SPLAT(0x00010064, X12, Y12) // 100, 1
	SPLAT(0x00012710, X13, Y13) // 10000, 1
	SPLAT(100000000, X14, Y14)
	MOVQ $-1, R8                // the separator before the field
	XORL R10, R10               // the union of all lengths, less one

four:
	TWO_FIELDS(0, X0, Y0)
	TWO_FIELDS(4, X1, Y1)
	VPACKUSDW Y1, Y0, Y0
	VPMADDWD  Y13, Y0, Y0    // two numbers of eight digits for each field
	VPMULUDQ  Y14, Y0, Y1
	VPSRLQ    $32, Y0, Y0
	VPADDQ    Y1, Y0, Y0
	VPERMQ    $0xd8, Y0, Y0  // packing left them in the order 0, 2, 1, 3
	VMOVDQU   Y0, (DI)
	ADDQ      $8, BX
	ADDQ      $32, DI
	DECQ      CX
	JNZ       four

	CMPQ  R10, $16
	SETCS ok+32(FP)
	VZEROUPPER
	RET

//go:build !purego

#include "textflag.h"

// Go's assembler lacks these instructions. Their operands are the numbers of
// vector registers, in Go's order, and size is that of the sources' lanes.
#define BYTES 0
#define HALVES 1
#define WORDS 2
#define ENCODE(opcode, size, m, n, d) WORD $(opcode | (size)<<22 | (m)<<16 | (n)<<5 | (d))
#define UQSUB(size, m, n, d) ENCODE(0x6e202c00, size, m, n, d)
#define UMULL(size, m, n, d) ENCODE(0x2e20c000, size, m, n, d)
#define UMULL2(size, m, n, d) ENCODE(0x6e20c000, size, m, n, d)
#define MULTIPLY(size, m, n, d) ENCODE(0x4e209c00, size, m, n, d)

// CLASSIFY turns 16 bytes of text into the weights of its separators, and leaves
// those of its line ends in ends. V31 keeps the greatest distance from the digit
// 0 of all bytes but line ends and line feeds. That of the colon is 10.
#define CLASSIFY(text, ends) \
	VCMEQ V20.B16, text, ends       \
	VCMEQ V21.B16, text, V16.B16    \
	VSUB  V23.B16, text, V17.B16    \
	VCMEQ V22.B16, text, text       \
	VORR  ends, V16.B16, V16.B16    \
	VBIT  V16.B16, V30.B16, V17.B16 \
	VUMAX V17.B16, V31.B16, V31.B16 \
	VORR  ends, text, text          \
	VAND  V24.B16, ends, ends       \
	VAND  V24.B16, text, text

// LINE_END writes the number of fields up to the first line end left in R9, and
// counts the line if there was one.
#define LINE_END \
	SUB     $1, R9, R11      \
	EOR     R9, R11, R12     \
	AND     R8, R12          \
	FMOVD   R12, F1          \
	VCNT    V1.B8, V1.B8     \
	VUADDLV V1.B8, V1        \
	FMOVS   F1, R12          \
	ADD     R6, R12          \
	MOVH    R12, (R3)(R7<<1) \
	CMP     $0, R9           \
	CINC    NE, R7, R7       \
	AND     R11, R9

// SEPARATORS writes the positions of the separators among eight bytes.
#define SEPARATORS(shift) \
	UBFX $shift, R8, $8, R11    \
	UBFX $shift, R10, $8, R12   \
	ADD  R11<<4, R4, R11        \
	VLD1 (R11), [V1.H8]         \
	VADD V25.H8, V1.H8, V1.H8   \
	VADD V26.H8, V25.H8, V25.H8 \
	VST1 [V1.H8], (R2)          \
	ADD  R12<<1, R2

// func findSeparators(text *byte, strides int, lineEnd byte, separators, lineEnds *uint16) (lines int)
//
// NEON cannot gather a bit from each byte. So each byte gets the weight of its
// bit, and three pairwise additions sum eight of them.
TEXT ·findSeparators(SB), NOSPLIT, $0-48
	MOVD  text+0(FP), R0
	MOVD  strides+8(FP), R1
	MOVBU lineEnd+16(FP), R11
	MOVD  separators+24(FP), R2
	MOVD  lineEnds+32(FP), R3
	MOVD  $·setBits(SB), R4
	MOVD  R2, R5
	MOVD  ZR, R7                   // lines
	VDUP  R11, V20.B16
	VMOVI $0x0a, V21.B16           // line feed
	VMOVI $0x3a, V22.B16           // colon
	VMOVI $0x30, V23.B16           // the digit 0
	MOVD  $0x8040201008040201, R11
	VDUP  R11, V24.D2              // weights
	VMOVI $0, V25.B16              // position
	MOVD  $8, R11
	VDUP  R11, V26.H8
	VMOVI $0, V30.B16
	VMOVI $0, V31.B16

stride:
	VLD1.P 64(R0), [V0.B16, V1.B16, V2.B16, V3.B16]
	CLASSIFY(V0.B16, V4.B16)
	CLASSIFY(V1.B16, V5.B16)
	CLASSIFY(V2.B16, V6.B16)
	CLASSIFY(V3.B16, V7.B16)
	VADDP  V1.B16, V0.B16, V0.B16
	VADDP  V3.B16, V2.B16, V2.B16
	VADDP  V5.B16, V4.B16, V4.B16
	VADDP  V7.B16, V6.B16, V6.B16
	VADDP  V2.B16, V0.B16, V0.B16
	VADDP  V6.B16, V4.B16, V4.B16
	VADDP  V4.B16, V0.B16, V0.B16
	VMOV   V0.D[0], R8            // a bit for each separator
	VMOV   V0.D[1], R9            // a bit for each line end
	VCNT   V0.B8, V0.B8
	VMOV   V0.D[0], R10           // the number of separators in each eight bytes
	SUB    R5, R2, R6
	LSR    $1, R6                 // the fields before this stride

lines:
	LINE_END
	LINE_END
	CBNZ R9, lines

	SEPARATORS(0)
	SEPARATORS(8)
	SEPARATORS(16)
	SEPARATORS(24)
	SEPARATORS(32)
	SEPARATORS(40)
	SEPARATORS(48)
	SEPARATORS(56)
	SUB  $1, R1
	CBNZ R1, stride

	VMOVI $10, V0.B16
	UQSUB(BYTES, 0, 31, 0)
	VMOV  V0.D[0], R11
	VMOV  V0.D[1], R12
	ORR   R12, R11
	CMP   $0, R11
	CSEL  EQ, R7, ZR, R7
	MOVD  R7, lines+40(FP)
	RET

// The 16 bytes from offset n shuffle n+1 digits to the end of a vector, behind zeros.
DATA align<>+0(SB)/8, $0x8080808080808080
DATA align<>+8(SB)/8, $0x0080808080808080
DATA align<>+16(SB)/8, $0x0807060504030201
DATA align<>+24(SB)/8, $0x000f0e0d0c0b0a09
GLOBL align<>(SB), RODATA|NOPTR, $32

// FIELD leaves a field's digits in the vector v, whose number is n, and multiplies
// every other one by ten. The subtraction stops at zero, which is what a line feed becomes.
#define FIELD(offset, previous, separator, v, n) \
	MOVHU offset(R2), separator    \
	SUB   previous, separator, R11 \
	SUB   $2, R11                  \
	ORR   R11, R10                 \
	AND   $15, R11                 \
	ADD   previous, R0, R12        \
	ADD   R4, R11                  \
	VLD1  (R12), [v]               \
	VLD1  (R11), [V16.B16]         \
	VTBL  V16.B16, [v], v          \
	UQSUB(BYTES, 20, n, n)         \
	MULTIPLY(BYTES, 21, n, n)

// JOIN makes one number of each two neighbours in V0, in lanes of twice the size.
#define JOIN(size, weights, low, high, sum) \
	UMULL(size, weights, 0, 16)  \
	UMULL2(size, weights, 0, 17) \
	VADDP high, low, sum

// TWO_FIELDS writes the values of two fields.
#define TWO_FIELDS(offset) \
	FIELD(offset, R8, R9, V0.B16, 0)        \
	FIELD((offset+2), R9, R8, V1.B16, 1)    \
	VADDP  V1.B16, V0.B16, V0.B16           \
	JOIN(BYTES, 22, V16.H8, V17.H8, V0.H8)  \
	JOIN(HALVES, 23, V16.S4, V17.S4, V0.S4) \
	JOIN(WORDS, 24, V16.D2, V17.D2, V0.D2)  \
	VST1.P [V0.D2], 16(R3)

// func convertFields(text *byte, fours int, separators *uint16, fields *int64) (ok bool)
TEXT ·convertFields(SB), NOSPLIT, $0-33
	MOVD  text+0(FP), R0
	MOVD  fours+8(FP), R1
	MOVD  separators+16(FP), R2
	MOVD  fields+24(FP), R3
	MOVD  $align<>(SB), R4
	VMOVI $0x30, V20.B16               // the digit 0
	MOVD  $(1<<8 | 10), R11
	VDUP  R11, V21.H8
	MOVD  $(1<<8 | 100), R11
	VDUP  R11, V22.H8
	MOVD  $(1<<16 | 10000), R11
	VDUP  R11, V23.S4
	MOVD  $(1<<32 | 100000000), R11
	VDUP  R11, V24.D2
	ADD   $1, R0                       // a field begins after a separator
	MOVD  $-1, R8                      // the separator before the field
	MOVD  ZR, R10                      // the union of all lengths, less one

four:
	TWO_FIELDS(0)
	TWO_FIELDS(4)
	ADD  $8, R2
	SUB  $1, R1
	CBNZ R1, four

	CMP  $16, R10
	CSET LO, R11
	MOVB R11, ok+32(FP)
	RET

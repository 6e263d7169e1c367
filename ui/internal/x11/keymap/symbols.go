package keymap

import (
	"strconv"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"golang.org/x/text/encoding/charmap"
)

// Key symbols, from appendix A of the X protocol.
const (
	symLevel3     = 0xfe03
	symNextLayout = 0xfe08
	symModeSwitch = 0xff7e
	symNumLock    = 0xff7f
	symKeypad     = 0xff80 // plus the ASCII code of the key's character
	symF1         = 0xffbe
	symShiftLeft  = 0xffe1
	symMetaLeft   = 0xffe7
	symMetaRight  = 0xffe8
	symAltLeft    = 0xffe9
	symAltRight   = 0xffea
	symSuperLeft  = 0xffeb
	symSuperRight = 0xffec
	symUnicode    = 0x1000000 // plus a code point
)

var names = map[uint32]fyne.KeyName{
	' ':    fyne.KeySpace,
	0xfe20: fyne.KeyTab,
	0xff08: fyne.KeyBackspace,
	0xff09: fyne.KeyTab,
	0xff0d: fyne.KeyReturn,
	0xff1b: fyne.KeyEscape,
	0xff8d: fyne.KeyEnter,
	0xff61: desktop.KeyPrintScreen,
	0xff67: desktop.KeyMenu,
	0xffe5: desktop.KeyCapsLock,

	// Each of these has a twin on the keypad.
	0xff50: fyne.KeyHome, 0xff95: fyne.KeyHome,
	0xff51: fyne.KeyLeft, 0xff96: fyne.KeyLeft,
	0xff52: fyne.KeyUp, 0xff97: fyne.KeyUp,
	0xff53: fyne.KeyRight, 0xff98: fyne.KeyRight,
	0xff54: fyne.KeyDown, 0xff99: fyne.KeyDown,
	0xff55: fyne.KeyPageUp, 0xff9a: fyne.KeyPageUp,
	0xff56: fyne.KeyPageDown, 0xff9b: fyne.KeyPageDown,
	0xff57: fyne.KeyEnd, 0xff9c: fyne.KeyEnd,
	0xff63: fyne.KeyInsert, 0xff9e: fyne.KeyInsert,
	0xffff: fyne.KeyDelete, 0xff9f: fyne.KeyDelete,

	0xffe1: desktop.KeyShiftLeft, 0xffe2: desktop.KeyShiftRight,
	0xffe3: desktop.KeyControlLeft, 0xffe4: desktop.KeyControlRight,
	symMetaLeft: desktop.KeyAltLeft, symMetaRight: desktop.KeyAltRight,
	symAltLeft: desktop.KeyAltLeft, symAltRight: desktop.KeyAltRight,
	symSuperLeft: desktop.KeySuperLeft, symSuperRight: desktop.KeySuperRight,
}

// An accent is what a dead key adds to the next letter, or types on its own.
type accent struct{ combining, alone rune }

var accents = map[uint32]accent{
	0xfe50: {0x300, '`'},
	0xfe51: {0x301, '\''},
	0xfe52: {0x302, '^'},
	0xfe53: {0x303, '~'},
	0xfe54: {0x304, '¯'},
	0xfe55: {0x306, '˘'},
	0xfe56: {0x307, '˙'},
	0xfe57: {0x308, '"'},
	0xfe58: {0x30a, '°'},
	0xfe59: {0x30b, '˝'},
	0xfe5a: {0x30c, 'ˇ'},
	0xfe5b: {0x327, '¸'},
	0xfe5c: {0x328, '˛'},
}

func isKeypad(sym uint32) bool { return symKeypad <= sym && sym <= symKeypad+'=' }

func isModifier(sym uint32) bool {
	return (symShiftLeft <= sym && sym <= symSuperRight) || sym == symLevel3 || sym == symModeSwitch
}

func nameOf(sym uint32) fyne.KeyName {
	if name, ok := names[sym]; ok {
		return name
	}
	if symF1 <= sym && sym < symF1+12 {
		return fyne.KeyName("F" + strconv.Itoa(int(sym-symF1+1)))
	}
	if r := runeOf(sym); ' ' < r && r <= '~' {
		return fyne.KeyName(strings.ToUpper(string(r)))
	}
	return fyne.KeyUnknown
}

// These symbols, each from 0xa1 on, follow no character set. A 0 is a gap.
var (
	moreCyrillic = []rune("ђѓёєѕіїјљњћќґўџ№ЂЃЁЄЅІЇЈЉЊЋЌҐЎЏ")
	greek        = []rune("ΆΈΉΊΪ\x00ΌΎΫ\x00Ώ\x00\x00΅―\x00άέήίϊΐόύϋΰώ\x00\x00\x00\x00\x00" +
		"ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣ\x00ΤΥΦΧΨΩ\x00\x00\x00\x00\x00\x00\x00αβγδεζηθικλμνξοπρσςτυφχψω")
)

// The character sets of the symbols that are older than Unicode.
const (
	setLatin1   = 0x00
	setLatin2   = 0x01
	setLatin3   = 0x02
	setLatin4   = 0x03
	setArabic   = 0x05
	setCyrillic = 0x06
	setGreek    = 0x07
	setHebrew   = 0x0c
	setThai     = 0x0d
	setLatin9   = 0x13
)

// runeOf returns the character of a symbol, or 0. Symbols older than Unicode
// hold a byte of an 8-bit character set under a byte that says which.
func runeOf(sym uint32) rune {
	var r rune
	set, b := sym>>8, byte(sym)
	switch {
	case sym >= symUnicode && sym <= symUnicode+unicode.MaxRune:
		r = rune(sym - symUnicode)
	case set == setLatin1, sym == '€':
		r = rune(sym)
	case set == setLatin2:
		r = charmap.ISO8859_2.DecodeByte(b)
	case set == setLatin3:
		r = charmap.ISO8859_3.DecodeByte(b)
	case set == setLatin4:
		r = charmap.ISO8859_4.DecodeByte(b)
	case set == setArabic:
		r = charmap.ISO8859_6.DecodeByte(b)
	case set == setCyrillic && b >= 0xc0:
		r = charmap.KOI8R.DecodeByte(b)
	case set == setCyrillic && b >= 0xa1:
		r = moreCyrillic[b-0xa1]
	case set == setGreek && b >= 0xa1 && int(b-0xa1) < len(greek):
		r = greek[b-0xa1]
	case set == setHebrew:
		r = charmap.ISO8859_8.DecodeByte(b)
	case set == setThai:
		r = charmap.Windows874.DecodeByte(b)
	case set == setLatin9:
		r = charmap.ISO8859_15.DecodeByte(b)
	case isKeypad(sym) && sym >= symKeypad+'*':
		r = rune(sym - symKeypad)
	}
	if !unicode.IsGraphic(r) {
		return 0
	}
	return r
}

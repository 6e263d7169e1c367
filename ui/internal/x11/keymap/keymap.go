// Package keymap turns X key codes into Fyne's key names, modifiers and text.
//
// Untrusted ssh forwarding hides the XKB extension, so only the core mapping is
// used. It gives each key a row of symbols, in pairs of unshifted and shifted:
// the first layout, the second (Mode_switch), then the first under AltGr. Which
// modifier bits mean Alt, NumLock or AltGr differs between servers, and is
// found from the keys that are bound to each bit. An XKB server sets the same bit
// for AltGr and for the second layout, so we also watch the AltGr key itself.
package keymap

import (
	"unicode"

	"fyne.io/fyne/v2"
	"golang.org/x/text/unicode/norm"
)

// The modifier bits that the protocol fixes.
const (
	shiftBit   = 1 << 0
	lockBit    = 1 << 1
	controlBit = 1 << 2
)

// A Map is one keyboard layout, and the dead key that awaits its letter.
type Map struct {
	rows                                map[byte][]uint32
	alt, super, numLock, altGr, layout2 uint16
	accent                              accent
	altGrDown                           bool
	lockSwitches                        bool // CapsLock switches layouts, and its bit is set all through the second
}

// New makes a Map from the symbols of each key and the keys of each modifier bit.
func New(rows map[byte][]uint32, modifiers [8][]byte) *Map {
	m := &Map{rows: rows}
	for bit := 3; bit < len(modifiers); bit++ {
		for _, code := range modifiers[bit] {
			switch m.symbol(code, 0) {
			case symAltLeft, symAltRight, symMetaLeft, symMetaRight:
				m.alt |= 1 << bit
			case symSuperLeft, symSuperRight:
				m.super |= 1 << bit
			case symNumLock:
				m.numLock |= 1 << bit
			case symLevel3:
				m.altGr |= 1 << bit
			case symModeSwitch:
				m.layout2 |= 1 << bit
			}
		}
	}
	for _, code := range modifiers[1] {
		m.lockSwitches = m.lockSwitches || m.symbol(code, 0) == symNextLayout
	}
	m.layout2 &^= m.altGr // XKB servers bind both to one bit
	return m
}

// Modifiers decodes the state field of an event.
func (m *Map) Modifiers(state uint16) fyne.KeyModifier {
	var mods fyne.KeyModifier
	if state&shiftBit != 0 {
		mods |= fyne.KeyModifierShift
	}
	if state&controlBit != 0 {
		mods |= fyne.KeyModifierControl
	}
	if state&m.alt != 0 {
		mods |= fyne.KeyModifierAlt
	}
	if state&m.super != 0 {
		mods |= fyne.KeyModifierSuper
	}
	return mods
}

// Name names a key whatever Shift does to it, so that Ctrl+Shift+Z is a Z.
func (m *Map) Name(code byte, state uint16) fyne.KeyName {
	if isKeypad(m.symbol(code, 1)) {
		return nameOf(m.resolve(code, state))
	}
	// On AZERTY the digits are the shifted symbols.
	if shifted := m.symbol(code, 1); '0' <= shifted && shifted <= '9' {
		return nameOf(shifted)
	}
	// A Cyrillic or Greek layout usually has a Latin one beside it.
	for _, column := range []int{0, 2} {
		if name := nameOf(m.symbol(code, column)); name != fyne.KeyUnknown {
			return name
		}
	}
	return fyne.KeyUnknown
}

// Type returns the text that pressing a key produces.
func (m *Map) Type(code byte, state uint16) string {
	m.altGrDown = m.symbol(code, 0) == symLevel3 || m.altGrDown && state&m.altGr != 0
	if m.lockSwitches && state&m.altGr != 0 && !m.altGrDown {
		state &^= lockBit
	}
	sym := m.resolve(code, state)
	if isModifier(sym) {
		return ""
	}
	pending := m.accent
	m.accent = accent{}
	if dead, ok := accents[sym]; ok {
		if dead == pending {
			return string(dead.alone)
		}
		m.accent = dead
		return ""
	}
	r := runeOf(sym)
	switch {
	case r == 0:
		return ""
	case pending == accent{}:
		return string(m.capitalize(code, r, state))
	case r == ' ':
		return string(pending.alone)
	}
	r = m.capitalize(code, r, state)
	if composed := []rune(norm.NFC.String(string([]rune{r, pending.combining}))); len(composed) == 1 {
		return string(composed)
	}
	return string([]rune{pending.alone, r})
}

// Release notes that a key has come up.
func (m *Map) Release(code byte) { m.altGrDown = m.altGrDown && m.symbol(code, 0) != symLevel3 }

// capitalize applies CapsLock, and Shift on keys that list only their small letter.
func (m *Map) capitalize(code byte, r rune, state uint16) rune {
	shift, lock := state&shiftBit != 0, state&lockBit != 0
	switch {
	case r == 'µ': // its capital is Greek, which nobody typing a unit wants
		return r
	case lock && shift:
		return unicode.ToLower(r)
	case lock, shift && m.symbol(code, 1) == 0:
		return unicode.ToUpper(r)
	}
	return r
}

func (m *Map) resolve(code byte, state uint16) uint32 {
	column := 0
	switch {
	case state&m.altGr != 0 && m.symbol(code, 4) != 0 && (m.altGrDown || m.symbol(code, 2) == m.symbol(code, 0)):
		column = 4
	case state&(m.altGr|m.layout2) != 0 && m.symbol(code, 2) != 0:
		column = 2
	}
	plain, shifted := m.symbol(code, column), m.symbol(code, column+1)
	shift := state&shiftBit != 0
	if state&m.numLock != 0 && isKeypad(shifted) {
		shift = !shift
	}
	if shift && shifted != 0 {
		return shifted
	}
	return plain
}

func (m *Map) symbol(code byte, column int) uint32 {
	if row := m.rows[code]; column < len(row) {
		return row[column]
	}
	return 0
}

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

// The protocol leaves the bits from firstFreeModifier on to the server.
const (
	lockModifier      = 1
	firstFreeModifier = 3
)

// These are the columns of a key's row of symbols. Each is followed by its shifted symbol.
const (
	firstLayout  = 0
	secondLayout = 2
	altGrLayout  = 4
)

// A Map is one keyboard layout, and the dead key that awaits its letter.
type Map struct {
	rows                                map[byte][]uint32
	alt, super, numLock, altGr, layout2 uint16 // the bits of an event's state that mean each
	accent                              accent // the dead key that was pressed last, if any
	altGrDown                           bool
	lockSwitches                        bool // CapsLock switches layouts, and its bit is set while the second is in use
}

// New makes a Map from the symbols of each key and the keys of each modifier bit.
func New(rows map[byte][]uint32, modifiers [8][]byte) *Map {
	m := &Map{rows: rows}
	for bit := firstFreeModifier; bit < len(modifiers); bit++ {
		for _, code := range modifiers[bit] {
			switch m.plain(code) {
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
	for _, code := range modifiers[lockModifier] {
		if m.plain(code) == symNextLayout {
			m.lockSwitches = true
		}
	}
	m.layout2 &^= m.altGr // XKB servers bind both to one bit.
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
	shifted := m.shifted(code)
	if isKeypad(shifted) {
		return nameOf(m.resolve(code, state))
	}
	// On AZERTY the digits are the shifted symbols.
	if '0' <= shifted && shifted <= '9' {
		return nameOf(shifted)
	}
	// A Cyrillic or Greek layout usually has a Latin one beside it.
	for _, column := range []int{firstLayout, secondLayout} {
		if name := nameOf(m.symbol(code, column)); name != fyne.KeyUnknown {
			return name
		}
	}
	return fyne.KeyUnknown
}

// Type returns the text that pressing a key produces.
func (m *Map) Type(code byte, state uint16) string {
	if m.plain(code) == symLevel3 {
		m.altGrDown = true
	} else if state&m.altGr == 0 {
		m.altGrDown = false
	}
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
	return pending.on(m.capitalize(code, r, state))
}

// on returns the accented form of a letter, or if there is none, the accent and then the letter.
func (a accent) on(r rune) string {
	composed := []rune(norm.NFC.String(string([]rune{r, a.combining})))
	if len(composed) == 1 {
		return string(composed)
	}
	return string([]rune{a.alone, r})
}

// Release notes that a key has come up.
func (m *Map) Release(code byte) {
	if m.plain(code) == symLevel3 {
		m.altGrDown = false
	}
}

// capitalize applies CapsLock, and Shift on keys that list only their small letter.
func (m *Map) capitalize(code byte, r rune, state uint16) rune {
	shift := state&shiftBit != 0
	lock := state&lockBit != 0
	switch {
	case r == 'µ': // Its capital is Greek, which nobody typing a unit wants.
		return r
	case lock && shift:
		return unicode.ToLower(r)
	case lock, shift && m.shifted(code) == 0:
		return unicode.ToUpper(r)
	}
	return r
}

// resolve returns the symbol of a key under some modifiers.
func (m *Map) resolve(code byte, state uint16) uint32 {
	// The AltGr bit may mean the second layout, unless the key is held or both layouts agree.
	meansAltGr := state&m.altGr != 0 && (m.altGrDown || m.symbol(code, secondLayout) == m.plain(code))
	column := firstLayout
	switch {
	case meansAltGr && m.symbol(code, altGrLayout) != 0:
		column = altGrLayout
	case state&(m.altGr|m.layout2) != 0 && m.symbol(code, secondLayout) != 0:
		column = secondLayout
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

func (m *Map) plain(code byte) uint32   { return m.symbol(code, firstLayout) }
func (m *Map) shifted(code byte) uint32 { return m.symbol(code, firstLayout+1) }

// symbol returns an entry of a key's row, or 0 if there is none.
func (m *Map) symbol(code byte, column int) uint32 {
	if row := m.rows[code]; column < len(row) {
		return row[column]
	}
	return 0
}

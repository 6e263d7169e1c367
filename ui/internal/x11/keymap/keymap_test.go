package keymap

import (
	"testing"

	"fyne.io/fyne/v2"
)

// Codes of a made-up keyboard.
const (
	keyE = iota + 10
	keyTwo
	keyPadOne
	keyAcute
	keySpace
	keyEf
	keyAzertyOne
	keyShift
	keyAlt
	keyNumLock
	keyAltGr
	keyF5
)

// Modifier bits of that keyboard.
const (
	alt     = 1 << 3
	numLock = 1 << 4
	altGr   = 1 << 7
)

func keyboard() *Map {
	return New(map[byte][]uint32{
		keyE:         {'e', 'E', 'e', 'E', '€'},
		keyTwo:       {'2', '"', '2', '"', '@'},
		keyPadOne:    {0xff9c, 0xffb1},
		keyAcute:     {0xfe51, 0xfe57},
		keySpace:     {' '},
		keyEf:        {0x6c6, 0x6e6, 'a', 'A'},
		keyAzertyOne: {'&', '1'},
		keyShift:     {symShiftLeft},
		keyAlt:       {symAltLeft},
		keyNumLock:   {symNumLock},
		keyAltGr:     {symLevel3},
		keyF5:        {symF1 + 4},
	}, [8][]byte{0: {keyShift}, 3: {keyAlt}, 4: {keyNumLock}, 7: {keyAltGr}})
}

func TestKeys(t *testing.T) {
	for _, c := range []struct {
		code  byte
		state uint16
		name  fyne.KeyName
		text  string
	}{
		{keyE, 0, fyne.KeyE, "e"},
		{keyE, shiftBit, fyne.KeyE, "E"},
		{keyE, lockBit, fyne.KeyE, "E"},
		{keyE, lockBit | shiftBit, fyne.KeyE, "e"},
		{keyE, altGr, fyne.KeyE, "€"},
		{keyTwo, lockBit, fyne.Key2, "2"},
		{keyTwo, shiftBit, fyne.Key2, `"`},
		{keyTwo, altGr | numLock, fyne.Key2, "@"},
		{keyPadOne, 0, fyne.KeyEnd, ""},
		{keyPadOne, numLock, fyne.Key1, "1"},
		{keyPadOne, numLock | shiftBit, fyne.KeyEnd, ""},
		{keySpace, shiftBit, fyne.KeySpace, " "},
		{keyEf, 0, fyne.KeyA, "ф"},
		{keyAzertyOne, 0, fyne.Key1, "&"},
		{keyF5, 0, fyne.KeyF5, ""},
		{200, 0, fyne.KeyUnknown, ""},
	} {
		m := keyboard()
		name := m.Name(c.code, c.state)
		text := m.Type(c.code, c.state)
		if name != c.name || text != c.text {
			t.Errorf("key %d in state %#x = %q, %q; want %q, %q", c.code, c.state, name, text, c.name, c.text)
		}
	}
}

func TestDeadKeys(t *testing.T) {
	m := keyboard()
	got := m.Type(keyAcute, 0) + m.Type(keyShift, 0) + m.Type(keyE, shiftBit) + m.Type(keyE, 0) +
		m.Type(keyAcute, 0) + m.Type(keySpace, 0) + m.Type(keyAcute, 0) + m.Type(keyTwo, 0)
	if want := "Ée''2"; got != want {
		t.Errorf("typed %q; want %q", got, want)
	}
}

func TestLocksAndAltGrAreNotModifiers(t *testing.T) {
	if got := keyboard().Modifiers(controlBit | alt | lockBit | numLock | altGr); got != fyne.KeyModifierControl|fyne.KeyModifierAlt {
		t.Errorf("modifiers = %b; want Control and Alt", got)
	}
}

package symbols

import (
	"cmp"
	"debug/dwarf"
	"path"
	"slices"
	"sort"
	"strings"
)

// A debugInfo is the DWARF of a file. What cannot be read of it only leaves addresses without lines.
type debugInfo struct {
	data  *dwarf.Data
	units spans[*unit]
	names map[dwarf.Offset]string
}

// A unit is the code of one source file.
type unit struct {
	entry     *dwarf.Entry
	isIndexed bool
	functions spans[*scope]
	rows      []row // by address
	files     []*dwarf.LineFile
}

// A row gives the line of the addresses up to the next row. Its file is nil after the end of some code.
type row struct {
	address uint64
	file    *dwarf.LineFile
	line    int
}

// A scope is a function, or a call that was inlined in one.
type scope struct {
	offset  dwarf.Offset
	ranges  [][2]uint64
	inlined []*scope

	callFile, callLine int64
}

func newDebugInfo(data *dwarf.Data) *debugInfo {
	d := &debugInfo{data: data, names: map[dwarf.Offset]string{}}
	entries := data.Reader()
	for entry, _ := entries.Next(); entry != nil; entry, _ = entries.Next() {
		ranges, _ := data.Ranges(entry)
		d.units.add(ranges, &unit{entry: entry})
		entries.SkipChildren()
	}
	d.units.sort()
	return d
}

func (d *debugInfo) unitAt(address uint64) *unit {
	if d == nil {
		return nil
	}
	u, found := d.units.at(address)
	if found && !u.isIndexed {
		u.isIndexed = true
		d.indexLines(u)
		d.indexScopes(u)
	}
	return u
}

// indexLines sorts the rows itself, since LineReader.SeekPC misses those of sequences that are out of order.
func (d *debugInfo) indexLines(u *unit) {
	lines, _ := d.data.LineReader(u.entry)
	if lines == nil {
		return
	}
	var entry dwarf.LineEntry
	isDropped, startsSequence := false, true
	for lines.Next(&entry) == nil {
		if startsSequence {
			isDropped = entry.Address == 0
		}
		startsSequence = entry.EndSequence
		switch {
		case isDropped:
		case entry.EndSequence:
			u.rows = append(u.rows, row{address: entry.Address})
		default:
			u.rows = append(u.rows, row{address: entry.Address, file: entry.File, line: entry.Line})
		}
	}
	u.files = lines.Files()
	// The end of one sequence comes before the start of another at the same address.
	slices.SortStableFunc(u.rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(min(a.line, 1), min(b.line, 1)))
	})
}

func (d *debugInfo) indexScopes(u *unit) {
	entries := d.data.Reader()
	entries.Seek(u.entry.Offset)
	var open []*scope // For each entry whose children are being read, it has the scope that they are in.
	for entry, _ := entries.Next(); entry != nil; entry, _ = entries.Next() {
		var inner *scope
		if len(open) > 0 {
			inner = open[len(open)-1]
		}
		switch entry.Tag {
		case 0:
			open = open[:max(0, len(open)-1)]
		case dwarf.TagSubprogram:
			inner = d.newScope(entry)
			u.functions.add(inner.ranges, inner)
		case dwarf.TagInlinedSubroutine:
			call := d.newScope(entry)
			if inner != nil {
				inner.inlined = append(inner.inlined, call)
			}
			inner = call
		}
		if entry.Children {
			open = append(open, inner)
		}
		if len(open) == 0 {
			break
		}
	}
	u.functions.sort()
}

func (d *debugInfo) newScope(entry *dwarf.Entry) *scope {
	s := &scope{offset: entry.Offset}
	s.ranges, _ = d.data.Ranges(entry)
	s.callFile, _ = entry.Val(dwarf.AttrCallFile).(int64)
	s.callLine, _ = entry.Val(dwarf.AttrCallLine).(int64)
	return s
}

// inlinedAt returns the call that was inlined at an address of the scope, or nil.
func (s *scope) inlinedAt(address uint64) *scope {
	for _, call := range s.inlined {
		if slices.ContainsFunc(call.ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] }) {
			return call
		}
	}
	return nil
}

func (d *debugInfo) frames(address uint64) (frames []Frame) {
	u := d.unitAt(address)
	if u == nil {
		return nil
	}
	s, _ := u.functions.at(address)
	for s != nil {
		frame := Frame{Function: d.nameAt(s.offset)}
		s = s.inlinedAt(address)
		switch {
		case s == nil:
			frame.File, frame.Line = u.lineOf(sort.Search(len(u.rows), func(i int) bool { return u.rows[i].address > address }) - 1)
		case s.callFile >= 0 && s.callFile < int64(len(u.files)):
			frame.File = u.pathOf(u.files[s.callFile])
			frame.Line = int(s.callLine)
		}
		if frame.Function != "" {
			frames = append(frames, frame)
		}
	}
	slices.Reverse(frames)
	return frames
}

// firstLine returns the first of the lines that an address has. At the start of a function, that is its own.
func (d *debugInfo) firstLine(address uint64) (file string, line int) {
	u := d.unitAt(address)
	return u.lineOf(sort.Search(len(u.rows), func(i int) bool {
		return u.rows[i].address > address || u.rows[i].address == address && u.rows[i].file != nil
	}))
}

func (u *unit) lineOf(row int) (file string, line int) {
	if row < 0 || row >= len(u.rows) {
		return "", 0
	}
	return u.pathOf(u.rows[row].file), u.rows[row].line
}

func (u *unit) pathOf(file *dwarf.LineFile) string {
	if file == nil {
		return ""
	}
	folder, _ := u.entry.Val(dwarf.AttrCompDir).(string)
	if path.IsAbs(file.Name) || !path.IsAbs(folder) {
		return path.Clean(file.Name)
	}
	return path.Join(folder, file.Name)
}

// nameAt returns the name of the function that an entry is, or is a copy of.
func (d *debugInfo) nameAt(offset dwarf.Offset) string {
	name, known := d.names[offset]
	if !known {
		name = plainName(d.symbolAt(offset))
		d.names[offset] = name
	}
	return name
}

// symbolAt prefers the name for the linker, which has the class or module too.
func (d *debugInfo) symbolAt(offset dwarf.Offset) (name string) {
	const maxReferences = 8
	const attrOldLinkageName = 0x2007
	entries := d.data.Reader()
	for range maxReferences {
		entries.Seek(offset)
		entry, _ := entries.Next()
		if entry == nil {
			break
		}
		own, _ := entry.Val(dwarf.AttrName).(string)
		name = cmp.Or(name, own)
		symbol, _ := cmp.Or(entry.Val(dwarf.AttrLinkageName), entry.Val(attrOldLinkageName)).(string)
		if symbol != "" && !strings.HasSuffix(symbol, "_") { // Fortran only adds that to a name, or calls a program MAIN__.
			return symbol
		}
		var refers bool
		offset, refers = cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
		if !refers {
			break
		}
	}
	return name
}

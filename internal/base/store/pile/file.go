package pile

// A File is a pile that is read and written as plain bytes, by a store that has checksums of its own.
type File struct{ *Pile }

// File returns the pile as a file. A read must lie within what one write wrote.
func (p *Pile) File() File { return File{p} }

// Write appends data.
func (f File) Write(data []byte) (int, error) {
	if _, err := f.Add(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

// ReadAt implements io.ReaderAt.
func (f File) ReadAt(data []byte, offset int64) (int, error) {
	if err := f.read(data, offset); err != nil {
		return 0, err
	}
	return len(data), nil
}

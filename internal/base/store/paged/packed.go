package paged

// A Packed is a list whose pages lie outside any store, each at some place. It is a plain value.
type Packed[T, Place any] struct {
	length int
	shift  uint8
	keys   []int64
	places []Place
}

// Pack gives each page of a list to put, as it is stored.
func Pack[T, Place any](l List[T], put func(page []byte) (Place, error)) (p Packed[T, Place], err error) {
	if l.length == 0 {
		return p, nil
	}
	p = Packed[T, Place]{length: l.length, shift: l.table.shift, keys: l.table.keys, places: make([]Place, len(l.table.blocks))}
	var page []byte
	for i, block := range l.table.blocks {
		page, err = l.table.pile.Append(page[:0], block)
		if err != nil {
			return p, err
		}
		p.places[i], err = put(page)
		if err != nil {
			return p, err
		}
	}
	return p, nil
}

// Unpack copies the pages into a store, and returns their list.
func (p Packed[T, Place]) Unpack(s *Store, get func(Place) ([]byte, error)) (List[T], error) {
	if p.length == 0 {
		return List[T]{}, nil
	}
	t := &table{shift: p.shift, keys: p.keys}
	for _, place := range p.places {
		page, err := get(place)
		if err != nil {
			return List[T]{}, err
		}
		block, err := s.pile.Add(page)
		if err != nil {
			return List[T]{}, err
		}
		t.blocks = append(t.blocks, block)
	}
	s.adopt(t)
	return List[T]{length: p.length, table: t}, nil
}

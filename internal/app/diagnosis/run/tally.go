package run

// A Tally holds a value for each of many keys, and costs only by those that
// have been used. It is much faster than a map for one look-up a step.
type Tally[V any] struct {
	// Keys lists those in use, and Values has theirs in the same order.
	Keys   []int
	Values []V

	positions []int32 // by key; valid only where Keys agrees
}

// NewTally returns a tally for the keys below a limit.
func NewTally[V any](limit int) *Tally[V] { return &Tally[V]{positions: make([]int32, limit)} }

// Find returns the value of a key, or nil if the key is not in use.
func (t *Tally[V]) Find(key int) *V {
	if i := int(t.positions[key]); i < len(t.Keys) && t.Keys[i] == key {
		return &t.Values[i]
	}
	return nil
}

// At returns the value of a key, which starts at zero. It is valid until the next call.
func (t *Tally[V]) At(key int) *V {
	if value := t.Find(key); value != nil {
		return value
	}
	var zero V
	t.positions[key] = int32(len(t.Keys))
	t.Keys = append(t.Keys, key)
	t.Values = append(t.Values, zero)
	return &t.Values[len(t.Values)-1]
}

// Reset forgets all keys.
func (t *Tally[V]) Reset() {
	t.Keys = t.Keys[:0]
	t.Values = t.Values[:0]
}

// A Place is a site together with what a thread's time there counts for.
type Place struct {
	Site  Site
	Share Share
}

// Key returns the place's key in a tally. It is below [Tree.Places].
func (p Place) Key() int { return int(p.Site)*int(NumShares) + int(p.Share) }

// PlaceOf returns the place that has a key.
func PlaceOf(key int) Place {
	return Place{Site: Site(key / int(NumShares)), Share: Share(key % int(NumShares))}
}

// Places returns the number of places.
func (t *Tree) Places() int { return len(t.Sites) * int(NumShares) }

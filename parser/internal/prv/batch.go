package prv

const (
	// batchSize is how much text is split at once. Its fields fit in a core's first cache.
	batchSize = 4 << 10

	// A batch is a whole number of strides.
	strideSize = 64
)

// A batch holds the fields of some lines, split by vector instructions. Finding
// all separators first, and converting after, leaves no branch that depends on
// the length of a number, and no field waits for the one before it.
//
// Where lines end in CRLF, the CR is the separator, and the line feed is read as
// a leading zero of the next line's first field. So they cost no more steps.
//
// The lists have room for text that is all separators, and for the entries that
// the unrolled loops write past their end.
type batch struct {
	fields     [batchSize + strideSize]int64
	separators [batchSize + strideSize]uint16 // the position of the one after each field
	lineEnds   [batchSize + strideSize]uint16 // the number of fields up to each line's end
}

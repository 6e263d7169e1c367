package rocpd

import (
	"encoding/json"
	"strings"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// typeOf returns the event type of a category, such as HIP_RUNTIME_API_EXT.
func typeOf(category string) uint32 {
	library, _, _ := strings.Cut(category, "_")
	switch library {
	case "HIP", "HSA":
		return extrae.RuntimeCall
	case "MARKER":
		return extrae.Range
	case "RCCL":
		return extrae.NCCLRange
	}
	return extrae.UserFunction
}

// readRegions reads the calls and the ranges of host threads.
func (s *session) readRegions() {
	var start, end, process, thread, name, category, stack int64
	var extra []byte
	columns := []sqlite.Column{
		sqlite.Int("start", &start), sqlite.Int("end", &end), sqlite.Int("name_id", &name),
		sqlite.IntOr("pid", &process, 0), sqlite.IntOr("tid", &thread, 0),
		sqlite.IntOr("category_id", &category, -1).Joined(), sqlite.IntOr("stack_id", &stack, 0).Joined(), sqlite.Text("extdata", &extra).Joined(),
	}
	var text []byte
	steps := capture.StepFinder{}
	s.db.Select(s.withEvents("region"), columns, func() {
		slice := capture.Slice{Row: s.thread(process, thread), Begin: start, End: end, Type: typeOf(s.texts[category])}
		text = append(text[:0], s.texts[name]...)
		// A range is no launch, though a work has the id of the range around it if HIP's calls are not traced.
		if slice.Type != extrae.Range {
			slice.Name = s.file.Name(text)
			slice.Correlation = stack
			s.file.AddSlice(slice)
			return
		}
		rangeName, sizes := capture.SplitRangeName(messageOr(text, extra))
		slice.Name = s.file.Name(rangeName)
		if len(sizes) > 0 {
			object, _ := json.Marshal(map[string]string{"sizes": string(sizes)}) // Strings always encode.
			slice.Arguments = s.file.Arguments(object)
		}
		if !steps.Take(slice, rangeName) {
			s.file.AddSlice(slice)
		}
	})
	steps.Finish(s.file)
}

// messageOr returns the text that a program has given to a range. The region itself may be named after the ROCTx call.
func messageOr(name, extra []byte) []byte {
	var fields struct{ Message string }
	if err := json.Unmarshal(extra, &fields); err != nil || fields.Message == "" {
		return name
	}
	return []byte(fields.Message)
}

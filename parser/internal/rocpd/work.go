package rocpd

import (
	"cmp"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// scanWork reads a table of work. describe adds what the table's own columns say, and returns the GPU.
func (s *session) scanWork(table string, own []sqlite.Column, describe func(*capture.Work) (gpu int)) {
	var start, end, process, stream, stack int64
	columns := append(own,
		sqlite.Int("start", &start), sqlite.Int("end", &end), sqlite.IntOr("pid", &process, 0),
		sqlite.IntOr("stream_id", &stream, 0), sqlite.IntOr("stack_id", &stack, 0).Joined())
	var w capture.Work
	s.db.Select(s.withEvents(table), columns, func() {
		w = capture.Work{Begin: start, End: end, Correlation: stack}
		gpu := describe(&w)
		w.Row = s.stream(process, gpu, stream)
		s.file.AddWork(w)
	})
}

// A symbol is what all launches of a kernel share.
type symbol struct {
	text      string
	name      capture.Name // 0 until the kernel is launched
	registers uint32
}

func (s *session) readSymbols() map[int64]*symbol {
	var id, registers int64
	var shown, mangled []byte
	columns := []sqlite.Column{
		sqlite.Int("id", &id), sqlite.Text("display_name", &shown), sqlite.Text("kernel_name", &mangled),
		sqlite.IntOr("arch_vgpr_count", &registers, 0),
	}
	symbols := map[int64]*symbol{}
	s.db.Scan(s.table("info_kernel_symbol"), columns, func() {
		symbols[id] = &symbol{text: cmp.Or(string(shown), string(mangled)), registers: sqlite.Unsigned(registers)}
	})
	return symbols
}

func (s *session) readKernels() {
	symbols := s.readSymbols()
	var kernel, agent, shared, private int64
	var items, group [3]int64
	columns := []sqlite.Column{
		sqlite.Int("kernel_id", &kernel), sqlite.IntOr("agent_id", &agent, 0),
		sqlite.IntOr("group_segment_size", &shared, 0), sqlite.IntOr("private_segment_size", &private, 0),
	}
	for i, axis := range []string{"x", "y", "z"} {
		columns = append(columns, sqlite.IntOr("grid_size_"+axis, &items[i], 0), sqlite.IntOr("workgroup_size_"+axis, &group[i], 0))
	}
	s.scanWork("kernel_dispatch", columns, func(w *capture.Work) int {
		w.Type = extrae.Kernel
		if known := symbols[kernel]; known != nil {
			if known.name == 0 {
				known.name = s.file.Name([]byte(producer.Demangle(known.text)))
			}
			w.Name = known.name
			w.Registers = known.registers
		}
		w.StaticShared = sqlite.Unsigned(shared)
		w.LocalMemory = sqlite.Unsigned(private)
		for i, size := range group {
			if size > 0 { // AMD's grid counts threads, and CUDA's counts blocks.
				w.Block[i] = sqlite.Unsigned(size)
				w.Grid[i] = sqlite.Unsigned((items[i] + size - 1) / size)
			}
		}
		return s.gpus[agent]
	})
}

// hasKernelCounters reports whether counters were collected for each kernel. Those that are sampled in time belong to other events.
func (s *session) hasKernelCounters() (has bool) {
	var category int64
	first := s.withEvents("pmc_event")
	first.Limit = 1
	s.db.Select(first, []sqlite.Column{sqlite.IntOr("category_id", &category, -1).Joined()}, func() {
		has = s.texts[category] == "KERNEL_DISPATCH"
	})
	return has
}

func (s *session) readCopies() {
	var from, to, bytes int64
	columns := []sqlite.Column{sqlite.IntOr("src_agent_id", &from, -1), sqlite.IntOr("dst_agent_id", &to, -1), sqlite.IntOr("size", &bytes, 0)}
	s.scanWork("memory_copy", columns, func(w *capture.Work) (gpu int) {
		w.Type = extrae.Copy
		w.Bytes = bytes
		w.CopyKind, gpu = s.copyBetween(from, to)
		return gpu
	})
}

// copyBetween returns the kind of a copy between two agents, and the GPU on which it is shown.
func (s *session) copyBetween(from, to int64) (kind uint32, gpu int) {
	source, fromGPU := s.gpus[from]
	target, toGPU := s.gpus[to]
	switch {
	case fromGPU && toGPU && source == target:
		return extrae.CopyWithinDevice, source
	case fromGPU && toGPU:
		return extrae.CopyToPeer, source
	case fromGPU:
		return extrae.CopyToHost, source
	case toGPU:
		return extrae.CopyToDevice, target
	}
	return extrae.CopyOther, 0
}

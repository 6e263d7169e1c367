package nsys

import (
	"cmp"
	"fmt"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/parser/internal/capture"
	"github.com/prvlens/prvlens/parser/internal/sqlite"
)

// scanWork reads a table of work on streams. describe adds what the table's own columns say.
func (r *reader) scanWork(table string, own []sqlite.Column, describe func(*capture.Work)) {
	var start, end, process, device, stream, correlation int64
	columns := append(own,
		sqlite.Int("start", &start), sqlite.Int("end", &end), sqlite.IntOr("correlationId", &correlation, 0),
		sqlite.IntOr("globalPid", &process, 0), sqlite.IntOr("deviceId", &device, 0), sqlite.IntOr("streamId", &stream, 0))
	var w capture.Work
	r.db.Scan(table, columns, func() {
		w = capture.Work{Row: r.stream(process, device, stream), Begin: start, End: end, Correlation: correlation}
		describe(&w)
		r.file.AddWork(w)
	})
}

func (r *reader) readKernels() {
	var fullName, shortName, staticShared, dynamicShared, local, registers int64
	var grid, block [3]int64
	columns := []sqlite.Column{
		sqlite.IntOr("demangledName", &fullName, -1), sqlite.IntOr("shortName", &shortName, -1),
		sqlite.IntOr("staticSharedMemory", &staticShared, 0), sqlite.IntOr("dynamicSharedMemory", &dynamicShared, 0),
		sqlite.IntOr("localMemoryTotal", &local, 0), sqlite.IntOr("registersPerThread", &registers, 0),
	}
	for i, axis := range []string{"X", "Y", "Z"} {
		columns = append(columns, sqlite.IntOr("grid"+axis, &grid[i], 0), sqlite.IntOr("block"+axis, &block[i], 0))
	}
	r.scanWork(kernelTable, columns, func(w *capture.Work) {
		w.Type = extrae.Kernel
		w.Name = r.name(fullName)
		if w.Name == 0 {
			w.Name = r.name(shortName)
		}
		w.StaticShared = sqlite.Unsigned(staticShared)
		w.DynamicShared = sqlite.Unsigned(dynamicShared)
		w.LocalMemory = sqlite.Unsigned(local)
		w.Registers = sqlite.Unsigned(registers)
		for i := range grid {
			w.Grid[i] = sqlite.Unsigned(grid[i])
			w.Block[i] = sqlite.Unsigned(block[i])
		}
	})
}

// readGraphs reads the graphs that were traced whole. Their kernels are in no other table.
func (r *reader) readGraphs() {
	var graph int64
	var name []byte
	r.scanWork(graphTable, []sqlite.Column{sqlite.IntOr("graphId", &graph, 0)}, func(w *capture.Work) {
		name = fmt.Appendf(name[:0], "Graph %d", graph)
		w.Type = extrae.Graph
		w.Name = r.file.Name(name)
	})
}

// copyKinds translates the column copyKind. CUDA's arrays lie on the device, and 11 to 13 are migrations of unified memory.
var copyKinds = map[int64]uint32{
	1: extrae.CopyToDevice, 3: extrae.CopyToDevice, 11: extrae.CopyToDevice,
	2: extrae.CopyToHost, 4: extrae.CopyToHost, 12: extrae.CopyToHost,
	5: extrae.CopyWithinDevice, 6: extrae.CopyWithinDevice, 7: extrae.CopyWithinDevice, 8: extrae.CopyWithinDevice,
	10: extrae.CopyToPeer, 13: extrae.CopyToPeer,
}

// memoryKinds translates the columns srcKind, dstKind and memKind.
var memoryKinds = map[int64]string{0: "pageable", 1: "pinned", 2: "device", 3: "array", 4: "managed", 5: "device static", 6: "managed static"}

func (r *reader) readCopies() {
	var bytes, kind, from, to int64
	size := sqlite.IntOr("bytes", &bytes, 0)
	columns := []sqlite.Column{size, sqlite.IntOr("copyKind", &kind, 0), sqlite.IntOr("srcKind", &from, -1), sqlite.IntOr("dstKind", &to, -1)}
	var arguments []byte
	r.scanWork(copyTable, columns, func(w *capture.Work) {
		w.Type = extrae.Copy
		w.CopyKind = cmp.Or(copyKinds[kind], extrae.CopyOther)
		w.Bytes = bytes
		if memoryKinds[from] != "" && memoryKinds[to] != "" {
			arguments = fmt.Appendf(arguments[:0], `{"from memory":%q,"to memory":%q}`, memoryKinds[from], memoryKinds[to])
			w.Arguments = r.file.Arguments(arguments)
		}
	})
	r.scanWork(setTable, []sqlite.Column{size}, func(w *capture.Work) {
		w.Type = extrae.Copy
		w.CopyKind = extrae.MemorySet
		w.Bytes = bytes
	})
}

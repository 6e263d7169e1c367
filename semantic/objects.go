package semantic

import "github.com/prvlens/prvlens/trace"

var numbersParam = param("Numbers", 1)

// objectFunctions number the objects from 1 over the whole trace.
var objectFunctions = []entry[threadFunction]{
	def("Application ID", applicationKind, "The number of the thread's application.", objectID(trace.Application)),
	def("TaskID", taskKind, "The number of the thread's task.", objectID(trace.Task)),
	def("Thread ID", threadKind, "The number of the thread.", objectID(trace.Thread)),
	def("Node ID", nodeKind, "The number of the node that the thread runs on.", objectID(trace.Node)),
	def("Cpu ID", cpuKind, "The number of the CPU that the thread runs on.", objectID(trace.CPU)),
	def("In Appl ID", NumberKind, "The number of the application, if it is listed.", listedID(trace.Application), numbersParam),
	def("In Task ID", NumberKind, "The number of the task, if it is listed.", listedID(trace.Task), numbersParam),
	def("In Thread ID", NumberKind, "The number of the thread, if it is listed.", listedID(trace.Thread), numbersParam),
	def("In Node ID", NumberKind, "The number of the node, if it is listed.", listedID(trace.Node), numbersParam),
	def("In Cpu ID", NumberKind, "The number of the CPU, if it is listed.", listedID(trace.CPU), numbersParam),
}

func objectID(level trace.Level) threadFunction {
	f := ofObject(level, func(_ *setting, id float64) float64 { return id })
	f.outside = func(s *setting, thread int) float64 { return float64(s.trace.RowOf(level, thread, 0) + 1) }
	return f
}

func listedID(level trace.Level) threadFunction {
	return ofObject(level, func(s *setting, id float64) float64 { return when(s.listed(id), id) })
}

func ofObject(level trace.Level, value func(s *setting, id float64) float64) threadFunction {
	cuts := cutSet{states: true, everyStateEnd: true, events: true}
	open := func(r *run, s *setting, thread int, start int64) cutter {
		records := openRecords(r, s, cuts, thread, start, s.filter.Selection(), 0)
		return func(dst []Burst) []Burst {
			for len(dst) < cap(dst) && records.next() {
				if rec := &records.record; rec.cuts {
					id := float64(r.trace.RowOf(level, thread, rec.cpu) + 1)
					dst = push(dst, rec.time, value(s, id), rec.cpu, rec.place)
				}
			}
			return dst
		}
	}
	return threadFunction{cuts: cuts, open: open}
}

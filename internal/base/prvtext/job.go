package prvtext

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/prvlens/prvlens/trace"
)

// A recorded trace has a line for its job, and then one for each rank, in their order. Each ends
// in a JSON object. To Paraver they are comments. Later releases may add keys.
const (
	jobPrefix  = "#prvlens job "
	rankPrefix = "#prvlens rank "
)

// JobFacts returns the lines of a job, which may be nil.
func JobFacts(job *trace.Job) []string {
	if job == nil {
		return nil
	}
	line := func(prefix string, value any) string {
		text, _ := json.Marshal(value) // These are plain values.
		return prefix + string(text)
	}
	lines := []string{line(jobPrefix, job)}
	for _, rank := range job.Ranks {
		lines = append(lines, line(rankPrefix, rank))
	}
	return lines
}

// ParseJobFact adds what one of those lines says to a trace's description.
func ParseJobFact(line []byte, info *trace.Info) error {
	text, isOfJob := bytes.CutPrefix(line, []byte(jobPrefix))
	var target any
	switch {
	case isOfJob:
		info.Job = new(trace.Job)
		target = info.Job
	case info.Job == nil || len(info.Job.Ranks) == info.Count(trace.Task):
		return errors.New("it describes a rank that the trace does not have")
	default:
		text = line[len(rankPrefix):]
		info.Job.Ranks = append(info.Job.Ranks, trace.Hardware{})
		target = &info.Job.Ranks[len(info.Job.Ranks)-1]
	}
	if err := json.Unmarshal(text, target); err != nil {
		return fmt.Errorf("the description of the job is damaged: %w", err)
	}
	return nil
}

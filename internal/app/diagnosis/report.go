package diagnosis

import (
	"cmp"
	"context"
	"slices"

	"github.com/prvlens/prvlens/internal/app/diagnosis/devices"
	"github.com/prvlens/prvlens/internal/app/diagnosis/efficiency"
	"github.com/prvlens/prvlens/internal/app/diagnosis/run"
	"github.com/prvlens/prvlens/internal/base/panics"
	"github.com/prvlens/prvlens/internal/base/producer"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/trace"
)

// A Report is the diagnosis of a span. Scripts rely on its JSON keys.
type Report struct {
	From    float64 `json:"from_seconds"`
	To      float64 `json:"to_seconds"`
	Healthy bool    `json:"healthy"`
	Verdict string  `json:"verdict"`

	Focus *FocusReport `json:"focus"`
	// OfFocus is set if the span is the focus.
	OfFocus bool `json:"-"`
	// These say what sort of trace it is, for the wording.
	HasOnlySlices bool `json:"-"`
	HasMPI        bool `json:"-"`
	// Outlier names the iterations of the span that differ from the rest, if any do.
	Outlier *Outlier `json:"outlier"`

	Time          Shares             `json:"time"`
	WaitingByRank []float64          `json:"waiting_by_rank"`
	Efficiency    *efficiency.Result `json:"efficiency"`
	Devices       *devices.Result    `json:"devices"` // nil unless the trace has GPUs
	Findings      []Finding          `json:"findings"`
	Regions       []Region           `json:"regions"`
	Waits         []WaitTotal        `json:"waits"`
	Causes        []Cause            `json:"causes"`
	Critical      []Function         `json:"critical_path"`
	Notes         []string           `json:"notes"`
}

// A Function is the part of the critical path in one function, or in one region of computation between two calls.
type Function struct {
	Name    string  `json:"function"`
	Seconds float64 `json:"seconds"`
	Share   float64 `json:"share"`
	// Location is the line that has most of that time, if samples show one.
	Location
}

// Title names the function with that line.
func (f Function) Title() string { return run.ShortName(f.Name) + mostAt(f.Source) }

// An inquiry is what is known of a span on the way to its report.
type inquiry struct {
	*Analysis
	span, deviceSpan trace.Span
	account          *account
	groups           *waitGroups
	blame            *blame
	scratch          *paged.Store

	// These are nil unless the trace has GPUs.
	devices       *devices.Result
	lostOnDevices *devices.Losses
}

// NoRange stands for the whole run, where the user has given no range. Its GPUs are judged over [devices.DefaultSpan].
var NoRange = trace.Span{From: -1, To: -1}

// Report diagnoses a span, or [NoRange].
func (a *Analysis) Report(ctx context.Context, s trace.Span) (*Report, error) {
	deviceSpan := s
	if s == NoRange {
		s = a.Whole()
		deviceSpan = devices.DefaultSpan(a.Run)
	}
	r := &Report{From: a.seconds(s.From), To: a.seconds(s.To), HasMPI: a.HasMPI(), Notes: slices.Clone(a.notes)}
	r.HasOnlySlices = producer.HasOnlySlices(&a.Objects)
	r.OfFocus = s == a.Focus.Span && s == deviceSpan
	q := &inquiry{Analysis: a, span: s, deviceSpan: deviceSpan, scratch: a.NewScratch(ctx)}
	defer q.scratch.Close()

	// Much of an inquiry runs on one core, so the others describe the focus and the critical path meanwhile.
	workers, workersCtx := panics.WithContext(ctx)
	workers.Go(func() error { return q.inquire(workersCtx, r) })
	workers.Go(func() (err error) {
		r.Critical = a.criticalFunctions(s)
		r.Outlier = a.outlier(s)
		if !r.OfFocus {
			r.Focus, err = a.reportFocus(workersCtx, nil)
		}
		return err
	})
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	if r.OfFocus {
		var err error
		r.Focus, err = a.reportFocus(ctx, r.Efficiency)
		if err != nil {
			return nil, err
		}
	}
	q.setVerdict(r)
	return r, nil
}

// inquire accounts for the span, finds the causes of its waits, and replays it without them.
func (q *inquiry) inquire(ctx context.Context, r *Report) error {
	workers, workersCtx := panics.WithContext(ctx)
	workers.Go(func() (err error) {
		q.account, err = accountFor(q.Analysis, workersCtx, accountQuestion{span: q.span, withCounters: true})
		if err == nil {
			q.devices, q.lostOnDevices, err = devices.Explain(workersCtx, q.Analysis.Analysis, q.deviceSpan, q.scratch)
		}
		return err
	})
	workers.Go(func() (err error) {
		q.groups, err = q.groupWaits(workersCtx, q.span)
		if err == nil {
			q.blame, err = q.assignBlame(workersCtx)
		}
		return err
	})
	if err := workers.Wait(); err != nil {
		return err
	}
	losses := q.largestLosses()
	measured := efficiency.Measurement{Run: q.Run, Span: q.span, Usages: q.account.usages}
	if q.devices != nil {
		measured.Devices = &q.devices.Factors
	}
	ideal, err := q.replay(ctx, losses, measured.WantsReplay())
	if err != nil {
		return err
	}
	r.Time = q.account.shares()
	r.Devices = q.devices
	r.WaitingByRank = q.waitingByRank()
	r.Waits = q.waitTotals()
	r.Causes = q.causes()
	r.Regions = q.regions()
	r.Findings = q.findings(losses)
	r.Efficiency, err = measured.Result(ctx, ideal)
	return err
}

// nameOf names the code of a step: its function, or its region if that says more.
func (a *Analysis) nameOf(site run.Site, share run.Share) string {
	if a.Sites[site].IsSampled {
		function, _ := a.SampledCode(site)
		return function
	}
	if region := a.Regions[a.Sites[site].Region]; share == run.Useful && region.Kind == run.BetweenCalls {
		return "computation " + region.Name
	}
	return a.Function(site)
}

func (a *Analysis) criticalFunctions(s trace.Span) []Function {
	byPlace := run.NewTally[int64](a.Places())
	a.OnCriticalPath(s, func(_ int, step *run.Step, time int64) {
		place := run.Place{Site: step.Site, Share: step.Share()}
		if step.Activity == run.Queued {
			place = run.Place{Share: run.Idle}
		}
		if step.Activity != run.Absent {
			*byPlace.At(place.Key()) += time
		}
	})
	byName := map[string]int64{}
	byLine := map[string]map[run.Line]float64{}
	for i, key := range byPlace.Keys {
		place := run.PlaceOf(key)
		name := a.nameOf(place.Site, place.Share)
		switch place.Share {
		case run.Tracing:
			name = "the tracer, or not traced"
		case run.Idle:
			name = "gaps before a GPU starts its next work"
		}
		byName[name] += byPlace.Values[i]
		if a.Sites[place.Site].IsSampled {
			if byLine[name] == nil {
				byLine[name] = map[run.Line]float64{}
			}
			_, line := a.SampledCode(place.Site)
			byLine[name][line] += float64(byPlace.Values[i])
		}
	}
	functions := []Function{}
	for _, name := range descending(byName, cmp.Compare) {
		time := byName[name]
		functions = append(functions, Function{
			Name: name, Seconds: a.seconds(time), Share: float64(time) / float64(s.Duration()),
			Location: locationOf(mainLine(byLine[name], float64(time))),
		})
	}
	return functions
}

package debug

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/prvlens/prvlens/internal/app/debug/mi"
	"github.com/prvlens/prvlens/internal/base/symbols"
)

// isName matches a variable, or a member of one.
var isName = regexp.MustCompile(`^[\w%:]+$`).MatchString

// doNothing is a command whose result has no value.
const doNothing = "-list-features"

// fortranEvaluations returns a command for each expression, after a trial that shows which of them need mending.
func (f frameOfRank) fortranEvaluations(ctx context.Context, expressions []string) (commands []string, _ error) {
	var trials []string
	for _, expression := range expressions {
		trials = append(trials, f.evaluation("sizeof("+expression+")"))
	}
	sizes, err := f.inquire(ctx, trials...)
	for i, size := range sizes {
		switch expression := expressions[i]; {
		case isSyntaxError(size):
			commands = append(commands, f.evaluation(f.qualify(ctx, expression, f.Frame(f.level).Function)))
		case size.String("value") == "0" && isName(expression):
			// An array that has not been set may claim billions of empty rows, and gdb cannot be interrupted while it prints those.
			commands = append(commands, doNothing)
		default:
			commands = append(commands, f.evaluation(expression))
		}
	}
	return commands, err
}

// passFortranHeading takes a rank from the heading of a procedure to its first statement.
// Until then the arrays among its arguments have no bounds, and gdb reads nonsense.
func (r *rank) passFortranHeading(now Rank) (Rank, error) {
	frame := now.Frame(0)
	if now.Status != Stopped || now.Own != 0 || !symbols.IsFortran(frame.File) {
		return now, nil
	}
	entry, err := r.locate(mi.Quote("*" + frame.Function))
	if err != nil || entry.Int("line") != frame.Line {
		return now, nil // The rank stays where it is if gdb cannot find the heading.
	}
	next, err := r.travel(StepOver, now)
	if next.Status == Stopped {
		next.Reason = cmp.Or(next.Reason, now.Reason)
	}
	return next, err
}

// Older gdbs take the names of Fortran's intrinsics for keywords, so that "rank == 2" is a syntax
// error. They do find such a variable under its whole name, such as solver::step::rank.

// word matches a string, a member, or a name with what follows it if that makes it a call or a scope.
var word = regexp.MustCompile(`'[^']*'|%\s*\w+|[\w:]+(\s*\()?`)

var isIntrinsic = regexp.MustCompile(`(?i)^(rank|size|shape|kind|loc|mod|abs|floor|ceiling|[lu]bound|allocated|associated)$`).MatchString

func isSyntaxError(result mi.Record) bool {
	return strings.Contains(result.String("msg"), "syntax error")
}

// qualify gives their whole names to those variables of an expression that are named like intrinsics.
func (r *rank) qualify(ctx context.Context, expression, function string) string {
	return word.ReplaceAllStringFunc(expression, func(name string) string {
		if !isIntrinsic(name) {
			return name
		}
		return r.wholeName(ctx, strings.ToLower(name), function)
	})
}

// wholeName looks in a function and the scopes around it, and then for the one module that has such a variable.
func (r *rank) wholeName(ctx context.Context, name, function string) string {
	for scope := function; scope != ""; scope = scope[:max(0, strings.LastIndex(scope, "::"))] {
		_, err := r.gdb.Ask(ctx, "-data-evaluate-expression --language fortran "+mi.Quote("sizeof("+scope+"::"+name+")"))
		if err == nil || !strings.HasPrefix(err.Error(), "No symbol") {
			return scope + "::" + name
		}
	}
	result, _ := r.gdb.Ask(ctx, "-symbol-info-variables --name "+mi.Quote("::"+name+"$"))
	found := map[string]bool{}
	for _, file := range result.Get("symbols").Get("debug").Items {
		for _, symbol := range file.Get("symbols").Items {
			found[symbol.String("name")] = true
		}
	}
	if len(found) != 1 {
		return name
	}
	return slices.Collect(maps.Keys(found))[0]
}

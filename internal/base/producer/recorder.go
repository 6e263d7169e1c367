package producer

import (
	"regexp"

	"github.com/prvlens/prvlens/internal/base/extrae"
	"github.com/prvlens/prvlens/trace"
)

// recorderRules covers what prvlens's own recorder adds to Extrae's types. Others may use the same numbers, so labels decide.
var recorderRules = []rule{
	{first: extrae.RequestAge, label: regexp.MustCompile(`^Age of a request`), means: argument(RequestAge)},
	{
		first: extrae.Partners, label: regexp.MustCompile(`^Partners`),
		means: Type{Role: trace.RoleArgument, Values: map[int64]Detail{extrae.NoPartner: NoPartner, extrae.UnknownPartners: UnknownPartners}},
	},
	{first: extrae.CallCount, label: regexp.MustCompile(`^Number of calls`), means: argument(NoDetail)},
	{first: extrae.Awaited, label: regexp.MustCompile(`^Task that`), means: argument(Awaited)},
	{first: extrae.Summing, label: regexp.MustCompile(`^Only totals`), means: Type{Role: trace.RoleTracer, Detail: Summing, Nesting: trace.Instant}},
}

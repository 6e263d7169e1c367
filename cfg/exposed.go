package cfg

import (
	"fmt"
	"strings"
)

// exposedKeys returns the keys of CFG4D, which both kinds of view have.
func exposedKeys[V any](exposed func(V) *Exposed) []key[V] {
	return []key[V]{
		{"cfg4d", func(v V) field { return aliases(&exposed(v).Properties, 1) }},
		{"cfg4dparam", func(v V) field { return aliases(&exposed(v).Parameters, 3) }},
		{"cfg4dstatistic", func(v V) field { return aliases(&exposed(v).Statistics, 1) }},
		{"cfg4dlink", func(v V) field { return repeated(&exposed(v).Links, parseLink, formatLink) }},
	}
}

// repeated is the field of a list that has a line for each item.
func repeated[T any](p *[]T, parse func(string) (T, error), format func(T) string) field {
	var item T
	f := scalar(&item, parse, format).then(func() { *p = append(*p, item) })
	f.write = func() []string { return formatAll(*p, format) }
	return f
}

// aliases is the field of aliases whose names have so many parts.
func aliases(p *[]Alias, parts int) field {
	parse := func(s string) (Alias, error) {
		fields := strings.SplitN(s, "|", parts+1)
		if len(fields) <= parts {
			return Alias{}, fmt.Errorf("expected %salias, found %s", strings.Repeat("name|", parts), quote(s))
		}
		return Alias{Name: strings.Join(fields[:parts], "|"), As: fields[parts]}, nil
	}
	return repeated(p, parse, func(a Alias) string { return a.Name + "|" + a.As }).lenient()
}

func parseLink(s string) (Link, error) {
	number, property, _ := strings.Cut(s, "|")
	group, err := parseNatural(number)
	return Link{Group: group, Property: strings.Trim(property, `" `)}, err
}

func formatLink(l Link) string { return fmt.Sprintf(`%d|"%s"`, l.Group, l.Property) }

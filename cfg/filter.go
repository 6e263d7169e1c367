package cfg

import (
	"errors"
	"fmt"
	"strings"

	"github.com/prvlens/prvlens/filter"
)

var operators = func() (names []name[filter.Op]) {
	for op := filter.All; op <= filter.Between; op++ {
		names = append(names, name[filter.Op]{op.String(), op})
	}
	return names
}()

// noLabel stands in a file for the label of an event that has none.
const noLabel = "Unknown"

func (t *timelineCodec) filterTests() []name[*filter.Test] {
	f := &t.Window.Filter
	return []name[*filter.Test]{
		{"from_obj", &f.From}, {"to_obj", &f.To}, {"tag_msg", &f.Tag}, {"size_msg", &f.Size},
		{"bw_msg", &f.Bandwidth}, {"evt_type", &f.Type}, {"evt_value", &f.Value},
	}
}

func findTest(tests []name[*filter.Test], slot string) (*filter.Test, bool) {
	test, err := choose(slot, tests)
	return test, err == nil
}

// filterLists is the field of the lists that the filter's tests compare with.
// Each line adds to its list.
func (t *timelineCodec) filterLists() field {
	labels := map[string]*[]string{"evt_type_label": &t.TypeLabels, "evt_value_label": &t.ValueLabels}
	return field{
		read: func(value string) error {
			slot, list := cutWord(value)
			if p, ok := labels[strings.ToLower(slot)]; ok {
				more, err := parseLabels(list)
				*p = append(*p, more...)
				return err
			}
			test, ok := findTest(t.filterTests(), slot)
			if !ok {
				return fmt.Errorf("unknown filter %s", quote(slot))
			}
			numbers := numberList{values: test.Values, exact: test.Exact}
			err := numbers.read(list)
			test.Values, test.Exact = numbers.values, numbers.exact
			return err
		},
		write: func() (lines []string) {
			for _, test := range t.filterTests() {
				if len(test.value.Values) > 0 {
					numbers := numberList{values: test.value.Values, exact: test.value.Exact}
					lines = append(lines, test.text+" "+numbers.String())
				}
				if p, ok := labels[test.text+"_label"]; ok && len(*p) > 0 {
					quoted := strings.Join(formatAll(*p, formatLabel), " ")
					lines = append(lines, fmt.Sprintf("%s_label %d %s", test.text, len(*p), quoted))
				}
			}
			return lines
		},
	}
}

// parseLabels reads quoted labels that follow their count.
func parseLabels(s string) ([]string, error) {
	count, rest := cutWord(s)
	var labels []string
	for rest != "" {
		label, after, closed := strings.Cut(rest[1:], `"`)
		if rest[0] != '"' || !closed {
			return nil, errors.New("each label must stand between two plain double quotes")
		}
		if label == noLabel {
			label = ""
		}
		labels = append(labels, label)
		rest = strings.TrimSpace(after)
	}
	return counted(count, labels)
}

// formatLabel leaves out a label that the syntax cannot hold; its number then counts.
func formatLabel(label string) string {
	if label == "" || strings.Contains(label, `"`) {
		label = noLabel
	}
	return `"` + label + `"`
}

// checkLabels reports labels that do not pair up with the numbers.
func (t *Timeline) checkLabels() error {
	f := &t.Window.Filter
	if n := len(t.TypeLabels); n > 0 && n != len(f.Type.Values) {
		return fmt.Errorf("evt_type lists %d, but evt_type_label %d", len(f.Type.Values), n)
	}
	if n := len(t.ValueLabels); n > 0 && n != len(f.Value.Values) {
		return fmt.Errorf("evt_value lists %d, but evt_value_label %d", len(f.Value.Values), n)
	}
	return nil
}

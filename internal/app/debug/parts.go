package debug

import (
	"regexp"
	"strings"
)

// A Part is a member of a structure, or what a pointer points to.
type Part struct{ Label, Expression string }

var (
	// isPointer matches one that is not null, also in a smart pointer of C++. gdb has followed one to a string already.
	isPointer = regexp.MustCompile(`^(\(.*\) )?0x0*[1-9a-f][0-9a-f]*( <[^"]*>)?$|^std::\w+_ptr.*\{get\(\) = 0x[1-9a-f]`).MatchString
	// literal matches a string or a character, which may hold anything.
	literal = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`)
	// memberOrBracket matches the start of a base class, the name of a member, or a bracket.
	memberOrBracket = regexp.MustCompile(`<[^={}]*> = \{|([\w.]+) = |[{}()]`)
	// takesMember matches the expressions of C that need no parentheses before a member.
	takesMember = regexp.MustCompile(`^\w+((\.|->|::)\w+|\[\w+\])*$`).MatchString
)

// partsOf returns those of an expression, from the text that gdb prints for it.
func partsOf(expression, text string) (parts []Part) {
	if isPointer(text) {
		target := "*" + enclosed(expression)
		return []Part{{Label: target, Expression: target}}
	}
	for _, member := range membersOf(text) {
		parts = append(parts, Part{Label: member, Expression: memberPrefix(expression, text) + member})
	}
	return parts
}

func enclosed(expression string) string {
	if takesMember(expression) {
		return expression
	}
	return "(" + expression + ")"
}

func memberPrefix(expression, text string) string {
	pointer, isTarget := strings.CutPrefix(expression, "*")
	switch {
	case strings.HasPrefix(text, "("): // Only Fortran has its structures in parentheses.
		return pointer + "%"
	case isTarget && takesMember(pointer):
		return pointer + "->"
	}
	return enclosed(expression) + "."
}

// membersOf returns the names in a structure, with those of its base classes.
func membersOf(text string) (members []string) {
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "(") {
		return nil
	}
	var outerDepths []int // one for each open bracket; that of a base class adds no depth
	depth := 0
	for _, match := range memberOrBracket.FindAllStringSubmatch(literal.ReplaceAllString(text, "0"), -1) {
		switch token, name := match[0], match[1]; {
		case name != "":
			if depth == 1 && !strings.Contains(name, ".") { // A name with a dot is the compiler's own.
				members = append(members, name)
			}
		case token == "}" || token == ")":
			if len(outerDepths) > 0 {
				depth = outerDepths[len(outerDepths)-1]
				outerDepths = outerDepths[:len(outerDepths)-1]
			}
		default:
			outerDepths = append(outerDepths, depth)
			if !strings.HasPrefix(token, "<") {
				depth++
			}
		}
	}
	return members
}

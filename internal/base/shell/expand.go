package shell

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

var (
	errSubstitution = errors.New("the output of a command cannot be known without running it; write the value out")
	errSpent        = fmt.Errorf("the script expands to more than the limit of %d MiB", textenc.MaxText>>20)
)

// expander expands words from the script's own variables, and refuses a word that needs anything else.
type expander struct {
	config    *expand.Config
	variables map[string]expand.Variable
	// missing is the first variable that the present word has asked for in vain.
	missing string
	// spent bounds the work, since loops and variables multiply text.
	spent int64
}

func newExpander() *expander {
	e := &expander{variables: map[string]expand.Variable{}}
	e.setString("IFS", " \t\n")
	e.config = &expand.Config{
		Env:       e,
		CmdSubst:  func(io.Writer, *syntax.CmdSubst) error { return errSubstitution },
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", errSubstitution },
	}
	return e
}

// Get notes a variable that is missing. The library's own NoUnset would let ${NAME:-default} pass, whose value depends on the environment.
func (e *expander) Get(name string) expand.Variable {
	variable, isSet := e.variables[name]
	if !isSet && e.missing == "" {
		e.missing = name
	}
	return variable
}

// Set lets an expansion such as $((i++)) change a variable.
func (e *expander) Set(name string, variable expand.Variable) error {
	e.variables[name] = variable
	return nil
}

// Each lists the variables.
func (e *expander) Each(visit func(string, expand.Variable) bool) {
	for name, variable := range e.variables {
		if !visit(name, variable) {
			return
		}
	}
}

func (e *expander) spend(text string) {
	const overhead = 16 // so that empty words and statements count too
	e.spent += int64(len(text)) + overhead
}

func (e *expander) isSpent() bool { return e.spent > int64(textenc.MaxText) }

// check returns why the word that was just expanded cannot be used, or nil.
func (e *expander) check(value string, err error) error {
	e.spend(value)
	switch {
	case e.missing != "":
		name, _, _ := strings.Cut(e.missing, " ") // The library asks for ~ann as "HOME ann".
		return fmt.Errorf("$%s has no value in this file; set it on a line above, or write the value out", name)
	case e.isSpent():
		return errSpent
	}
	return err
}

// fields expands the words of a command. With an error come those before it.
func (e *expander) fields(words []*syntax.Word) (values []string, err error) {
	expanded := expand.FieldsSeq(e.config, words...)
	e.missing = "" // It has asked for PWD, which only matching files would need.
	for value, err := range expanded {
		if err := e.check(value, err); err != nil {
			return values, err
		}
		values = append(values, value)
	}
	// A word that expands to nothing yields no field.
	return values, e.check("", nil)
}

// compute evaluates an arithmetic expression, which may be left out.
func (e *expander) compute(expression syntax.ArithmExpr) (int, error) {
	if expression == nil {
		return 0, nil
	}
	// The library reads a variable before it assigns to it.
	if assignment, isBinary := expression.(*syntax.BinaryArithm); isBinary && assignment.Op == syntax.Assgn {
		if name, isName := assignment.X.(*syntax.Word); isName {
			value, err := e.compute(assignment.Y)
			e.setString(name.Lit(), strconv.Itoa(value))
			return value, err
		}
	}
	e.missing = ""
	value, err := expand.Arithm(e.config, expression)
	return value, e.check("", err)
}

func (e *expander) setString(name, value string) {
	e.variables[name] = expand.Variable{Set: true, Kind: expand.String, Str: value}
}

// set makes an assignment of a string or a plain list.
func (e *expander) set(assignment *syntax.Assign) error {
	if assignment.Name == nil || assignment.Index != nil || assignment.Append {
		return errNeedsRunning
	}
	name := assignment.Name.Value
	if assignment.Naked { // export NAME
		return nil
	}
	if assignment.Array != nil {
		return e.setList(name, assignment.Array)
	}
	e.missing = ""
	value, err := expand.Literal(e.config, withEscapesQuoted(assignment.Value))
	if err := e.check(value, err); err != nil {
		return err
	}
	e.setString(name, value)
	return nil
}

// withEscapesQuoted turns each unquoted \x into 'x', since expand.Literal would keep the backslash.
func withEscapesQuoted(word *syntax.Word) *syntax.Word {
	if word == nil {
		return nil
	}
	quoted := &syntax.Word{}
	for _, part := range word.Parts {
		literal, isLiteral := part.(*syntax.Lit)
		if !isLiteral {
			quoted.Parts = append(quoted.Parts, part)
			continue
		}
		rest := literal.Value
		for {
			before, after, _ := strings.Cut(rest, `\`)
			quoted.Parts = append(quoted.Parts, &syntax.Lit{Value: before})
			if after == "" {
				break
			}
			quoted.Parts = append(quoted.Parts, &syntax.SglQuoted{Value: after[:1]})
			rest = after[1:]
		}
	}
	return quoted
}

func (e *expander) setList(name string, list *syntax.ArrayExpr) error {
	var words []*syntax.Word
	for _, element := range list.Elems {
		if element.Index != nil || element.Value == nil {
			return errNeedsRunning
		}
		words = append(words, element.Value)
	}
	values, err := e.fields(words)
	if err != nil {
		return err
	}
	e.variables[name] = expand.Variable{Set: true, Kind: expand.Indexed, List: values}
	return nil
}

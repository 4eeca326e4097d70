package shell

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Call is a simple command of a script, as a shell would run it.
type Call struct {
	Line int
	// Words are the command and its arguments, expanded. An assignment alone has none.
	Words []string
	// Sets names the variables that it assigns.
	Sets []string
	// OnFailure is set if it runs only when the command before it has failed.
	OnFailure bool
	// Err is why the rest of it cannot be known without running the script. Words holds what came before.
	Err error
}

// Error is why a script cannot be read from some line on.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// Read lists the commands that bash would run, and runs nothing. It follows `for` loops and the variables that the script
// itself sets, and never reads the environment. The error is an *Error.
// foreignLines, in ascending order, were blanked by the caller, and so must lie between statements.
func Read(script string, foreignLines []int) ([]Call, error) {
	source := &shallowReader{Reader: strings.NewReader(script)}
	file, err := syntax.NewParser().Parse(source, "")
	if failure, ok := errors.AsType[syntax.ParseError](err); ok {
		return nil, &Error{int(failure.Pos.Line()), fmt.Errorf("this is not valid in a shell script: %s", failure.Text)}
	}
	if failure, ok := errors.AsType[syntax.LangError](err); ok {
		return nil, &Error{int(failure.Pos.Line()), fmt.Errorf("bash has no %s", failure.Feature)}
	}
	if err != nil {
		return nil, &Error{1 + strings.Count(script[:len(script)-source.Len()], "\n"), err}
	}
	r := &reader{expander: newExpander()}
	for _, statement := range file.Stmts {
		next, _ := slices.BinarySearch(foreignLines, lineOf(statement))
		if next < len(foreignLines) && foreignLines[next] <= int(statement.End().Line()) {
			return nil, &Error{foreignLines[next], fmt.Errorf("this line lies inside the command that starts on line %d, and is not a command", lineOf(statement))}
		}
		r.statement(statement, false)
		if r.isSpent() {
			return nil, &Error{lineOf(statement), errSpent}
		}
	}
	return r.calls, nil
}

func lineOf(node syntax.Node) int { return int(node.Pos().Line()) }

// shallowReader stops the parser, which recurses without a limit, before it overflows the stack.
type shallowReader struct{ *strings.Reader }

func (r *shallowReader) Read(buffer []byte) (int, error) {
	const mostFrames = 10_000
	if runtime.Callers(mostFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("the script is nested too deeply")
	}
	return r.Reader.Read(buffer)
}

var (
	errNeedsRunning = errors.New("what this does cannot be known without running it; " +
		"use only plain commands, NAME=value, NAME=(a b) and `for` loops")
	errHiddenAssignment = errors.New("this command changes a variable in a way that cannot be followed; set the variable on a line of its own")
)

// assignsWhenExpanded finds the likes of $((i++)) and ${name:=value}.
func assignsWhenExpanded[N syntax.Node](node N) bool {
	for part := range syntax.Preorder(node) {
		switch part := part.(type) {
		case *syntax.UnaryArithm:
			if part.Op == syntax.Inc || part.Op == syntax.Dec {
				return true
			}
		case *syntax.BinaryArithm:
			compares := slices.Contains([]syntax.BinAritOperator{syntax.Eql, syntax.Neq, syntax.Leq, syntax.Geq}, part.Op)
			if strings.HasSuffix(part.Op.String(), "=") && !compares {
				return true
			}
		case *syntax.ParamExp:
			if part.Exp != nil && (part.Exp.Op == syntax.AssignUnset || part.Exp.Op == syntax.AssignUnsetOrNull) {
				return true
			}
		}
	}
	return false
}

type reader struct {
	*expander
	calls []Call
}

func (r *reader) statements(statements []*syntax.Stmt, onFailure bool) {
	for _, statement := range statements {
		r.statement(statement, onFailure)
	}
}

func (r *reader) statement(statement *syntax.Stmt, onFailure bool) {
	call := Call{Line: lineOf(statement), OnFailure: onFailure}
	r.spend("")
	if statement.Negated || statement.Background {
		call.Err = errNeedsRunning
		r.calls = append(r.calls, call)
		return
	}
	if slices.ContainsFunc(statement.Redirs, assignsWhenExpanded) {
		call.Err = errHiddenAssignment
		r.calls = append(r.calls, call)
		return
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		call.Words, call.Err = r.fields(command.Args)
		isUncertain := call.Err != nil || onFailure || (len(command.Args) > 0 && len(command.Assigns) > 0)
		if isUncertain && assignsWhenExpanded(command) {
			call.Words = nil
			call.Err = errHiddenAssignment
			break
		}
		// An assignment before a command holds only for that command, and not yet for its arguments.
		if len(command.Args) > 0 {
			call.Sets = namesOf(command.Assigns)
		} else {
			r.assign(&call, command.Assigns)
		}
	case *syntax.DeclClause:
		r.assign(&call, command.Args)
	case *syntax.Block:
		r.statements(command.Stmts, onFailure)
		return
	case *syntax.BinaryCmd:
		call.Err = r.chain(command, onFailure)
	case *syntax.ForClause:
		call.Err = r.loop(command, onFailure)
	default:
		call.Err = errNeedsRunning
	}
	if call.Words != nil || call.Sets != nil || call.Err != nil {
		r.calls = append(r.calls, call)
	}
}

// chain follows && and || as if every command succeeded.
func (r *reader) chain(last *syntax.BinaryCmd, onFailure bool) error {
	// The tree leans to the left, as deep as the chain is long.
	var links []*syntax.BinaryCmd
	for link := last; link != nil; link, _ = link.X.Cmd.(*syntax.BinaryCmd) {
		if link.Op != syntax.AndStmt && link.Op != syntax.OrStmt {
			return errNeedsRunning
		}
		links = append(links, link)
	}
	slices.Reverse(links)
	r.statement(links[0].X, onFailure)
	for _, link := range links {
		// In `a || b && c`, c runs either way.
		r.statement(link.Y, onFailure || link.Op == syntax.OrStmt)
	}
	return nil
}

func (r *reader) loop(loop *syntax.ForClause, onFailure bool) error {
	if counter, isCounted := loop.Loop.(*syntax.CStyleLoop); isCounted && !onFailure {
		return r.countedLoop(counter, loop.Do)
	}
	items, isList := loop.Loop.(*syntax.WordIter)
	if !isList || loop.Select || !items.InPos.IsValid() || onFailure {
		return errNeedsRunning
	}
	values, err := r.fields(items.Items)
	if err != nil {
		return err
	}
	for _, value := range values {
		if strings.ContainsAny(value, "*?") {
			return errors.New("the shell would loop over the files that match; write the values out")
		}
		if r.isSpent() {
			break
		}
		r.setString(items.Name.Value, value)
		r.statements(loop.Do, false)
	}
	return nil
}

// countedLoop follows for ((i = 0; i < 3; i++)).
func (r *reader) countedLoop(counter *syntax.CStyleLoop, body []*syntax.Stmt) error {
	if counter.Cond == nil {
		return errNeedsRunning
	}
	for step := counter.Init; ; step = counter.Post {
		if _, err := r.compute(step); err != nil {
			return err
		}
		goesOn, err := r.compute(counter.Cond)
		if err != nil || goesOn == 0 {
			return err
		}
		r.statements(body, false)
	}
}

func (r *reader) assign(call *Call, assignments []*syntax.Assign) {
	call.Sets = namesOf(assignments)
	if call.OnFailure {
		call.Err = errNeedsRunning
		return
	}
	for _, assignment := range assignments {
		if err := r.set(assignment); err != nil {
			call.Err = err
			return
		}
	}
}

func namesOf(assignments []*syntax.Assign) (names []string) {
	for _, assignment := range assignments {
		if assignment.Name != nil {
			names = append(names, assignment.Name.Value)
		}
	}
	return names
}

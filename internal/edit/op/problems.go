package op

import "errors"

// mostProblems bounds a report: each suggestion of a near address costs a pass over the state.
const mostProblems = 20

// problems collects the errors of a batch, so that one run reports them together.
type problems []error

func (p *problems) add(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { //nolint:errorlint // Only the outermost error is a list to flatten.
		*p = append(*p, joined.Unwrap()...)
	} else if err != nil {
		*p = append(*p, err)
	}
}

func (p problems) full() bool { return len(p) > mostProblems }

func (p problems) err() error {
	switch {
	case len(p) == 1:
		return p[0]
	case p.full():
		return errors.Join(append(p[:mostProblems:mostProblems], errors.New("and more"))...)
	}
	return errors.Join(p...)
}

package tfrun

import (
	"bytes"
	"errors"
	"slices"
)

// suppliedFile is what diagnostics call the values given to Supply.
const suppliedFile = "(values kept in memory)"

// Supply gives every later run the variable values in tfvars, in place of any supplied before. They are no part
// of an Input, so a configuration can be planned with secrets that none of its files hold. Forget drops them.
func (r *Runner) Supply(tfvars []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.scratch
	if s == nil {
		return errors.New("variable values can be supplied only after a first run")
	}
	old, supplied := s.varFiles[suppliedFile]
	if bytes.Equal(old, tfvars) {
		return nil
	}
	if !supplied {
		s.vars = slices.Insert(s.vars, 0, varSource{file: suppliedFile})
	}
	s.varFiles[suppliedFile] = tfvars
	r.forgetPlans()
	return nil
}

package tfrun

import "context"

// Install initialises the scratch copy from the configuration alone, which works where a state makes
// init fail. It returns the copy's directory, where the installed modules can be read until Close.
func (r *Runner) Install(ctx context.Context) (dir string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, err := r.open(ctx)
	if err != nil {
		return "", err
	}
	return s.dir, r.installOnce(ctx, s)
}

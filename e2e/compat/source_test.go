package compat

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
)

const modulePath = "github.com/tfsurgeon/tfsurgeon/"

var (
	publicPackages = []string{"statefile", "diff", "adopt", "tui"}
	// commandPackages are those in which a value can be put into a JSON document as an `any`.
	commandPackages = []string{"internal/cli", "internal/adoption/propose", "internal/adoption/planmatch"}
	storingPackages = []string{"internal/store/journal", "internal/migration/script", "internal/migration/scriptrun"}
)

var loadSource = sync.OnceValues(func() (map[string]*packages.Package, error) {
	var paths []string
	for _, name := range slices.Concat(publicPackages, commandPackages, storingPackages) {
		paths = append(paths, modulePath+name)
	}
	mode := packages.NeedName | packages.NeedImports | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Mode: mode}, paths...)
	byPath := map[string]*packages.Package{}
	for _, pkg := range loaded {
		byPath[pkg.PkgPath] = pkg
		for _, problem := range pkg.Errors {
			err = errors.Join(err, problem)
		}
	}
	return byPath, err
})

// source returns one of the packages above, with its syntax and types.
func source(t *testing.T, name string) *packages.Package {
	t.Helper()
	loaded, err := loadSource()
	must(t, err)
	return loaded[modulePath+name]
}

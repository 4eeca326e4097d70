package terragrunt

import (
	"cmp"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// source is where a unit's module comes from.
type source struct {
	// address is without credentials.
	address string
	// root is the folder that Terragrunt copies, or "" if it downloads it.
	root string
	// subdir is the module's place below that, which follows the // of the address.
	subdir string
}

var remoteSource = lazy.Regexp(`^(\w+::|\w\w+://|[\w.-]+@[\w.-]+:)`)

func parseSource(unitDir, address string) source {
	if address == "" {
		return source{root: unitDir}
	}
	plain, _, _ := strings.Cut(WithoutFileGetter(address), "?")
	scheme := 0
	if at := strings.Index(plain, "://"); at >= 0 {
		scheme = at + len("://")
		if strings.HasPrefix(plain[scheme:], "/") { // as in tfr:///namespace/name/provider
			scheme++
		}
	}
	root, subdir, _ := strings.Cut(plain[scheme:], "//")
	s := source{address: withoutCredentials(plain), subdir: filepath.FromSlash(subdir)}
	// github.com/a/b is remote too, and an archive is unpacked.
	if info, err := os.Stat(resolve(unitDir, root)); err == nil && info.IsDir() && !remoteSource().MatchString(plain) {
		s.root = resolve(unitDir, root)
	}
	return s
}

// WithoutFileGetter turns each way to spell a folder into its path.
func WithoutFileGetter(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "file::"), "file://")
}

// MapsSources reports that the environment has Terragrunt take some sources from other places.
func MapsSources() bool { return setting("SOURCE_MAP") != "" }

// mappedSource applies TG_SOURCE_MAP, which render does not.
func mappedSource(address string) string {
	plain, _, _ := strings.Cut(address, "?")
	for entry := range strings.SplitSeq(setting("SOURCE_MAP"), ",") {
		from, to, isPair := strings.Cut(entry, "=")
		if !isPair {
			continue
		}
		subdir, hasSubdir := strings.CutPrefix(plain, from+"//")
		if plain == from {
			subdir = strings.TrimSuffix(path.Base(from), ".git")
		} else if !hasSubdir {
			continue
		}
		return strings.TrimRight(to, "/") + "//" + subdir
	}
	return address
}

func withoutCredentials(address string) string {
	getter, rest, forced := strings.Cut(address, "::")
	if !forced {
		return redactURL(address)
	}
	return getter + "::" + redactURL(rest)
}

func redactURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

// ModuleDir is the folder of the user's that holds the unit's module. It is "" if Terragrunt downloads that.
func (u *Unit) ModuleDir() string {
	if u.source.root == "" {
		return ""
	}
	return resolve(u.source.root, u.source.subdir)
}

// Copies are the working copies that Terragrunt has made so far, the latest first. One that is for an earlier
// source may be among them, and with a shared download directory so may those of other units: see SharesCache.
func (u *Unit) Copies() (dirs []string) {
	cache := u.cache()
	downloads, _ := fs.Glob(os.DirFS(cache), "*/*")
	modified := map[string]int64{}
	for _, download := range downloads {
		dir := filepath.Join(cache, download, u.source.subdir)
		if info, err := os.Stat(filepath.Join(dir, moduleManifest)); err == nil {
			dirs = append(dirs, dir)
			modified[dir] = info.ModTime().UnixNano()
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return cmp.Compare(modified[b], modified[a]) })
	return dirs
}

// LatestCopy is the working copy that Terragrunt used last, or Dir if there is none or the unit's cannot be told.
func (u *Unit) LatestCopy() string {
	if copies := u.Copies(); len(copies) > 0 && !u.SharesCache() {
		return copies[0]
	}
	return u.Dir
}

// LikelyCopy is LatestCopy, or else a path as deep in the cache, from which a relative path that leaves the cache leads to the same place.
func (u *Unit) LikelyCopy() string {
	if latest := u.LatestCopy(); latest != u.Dir {
		return latest
	}
	return filepath.Join(u.cache(), "UNIT", "SOURCE", u.source.subdir)
}

// SharesCache reports a download directory that may serve other units too.
func (u *Unit) SharesCache() bool { return u.cache() != resolve(u.Dir, cacheFolder) }

// Caches reports a path in the unit's download directory.
func (u *Unit) Caches(path string) bool { return tffile.IsWithin(u.cache(), path) }

func (u *Unit) cache() string {
	return resolve(u.Dir, cmp.Or(setting("DOWNLOAD_DIR"), setting("DOWNLOAD"), u.config.DownloadDir, cacheFolder))
}

// Files returns the configuration files of the root module as Terragrunt puts them together: those in
// moduleDir, then the unit's own, then what it generates. The file that remote_state generates is empty.
func (u *Unit) Files(moduleDir string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, dir := range []string{moduleDir, u.Dir} {
		names, _ := tffile.List(dir) // Terragrunt reports a source that is missing.
		for _, name := range names {
			path := filepath.Join(dir, name)
			if u.exclusionOf(path) != "" {
				continue
			}
			src, err := tffile.Read(path)
			if err != nil {
				return nil, err
			}
			files[name] = src
		}
	}
	for _, file := range u.generated() {
		name := filepath.Clean(file.Path)
		if _, present := files[name]; tffile.IsConfig(name) && (!present || file.IfExists != "skip") {
			files[name] = []byte(file.Contents)
		}
	}
	return files, nil
}

// holds reports a file of the unit's own folder, and not of its module. One of the two folders may hold the other.
func (u *Unit) holds(path string) bool {
	moduleDir := u.ModuleDir()
	inModule := moduleDir != "" && tffile.IsWithin(moduleDir, path)
	moduleIsNearer := inModule && len(moduleDir) > len(u.Dir)
	return tffile.IsWithin(u.Dir, path) && !moduleIsNearer
}

// copiesOwn reports that a file of the unit's own folder is there, and reaches the working copy.
func (u *Unit) copiesOwn(path string) bool { return exists(path) && u.exclusionOf(path) == "" }

// NameOf returns the path by which the root module knows a file of the unit or of its source.
func (u *Unit) NameOf(path string) (name string, copied bool) {
	moduleDir := u.ModuleDir()
	if u.holds(path) {
		name, err := filepath.Rel(u.Dir, path)
		return name, err == nil
	}
	if moduleDir == "" || !tffile.IsWithin(u.source.root, path) {
		return "", false
	}
	name, err := filepath.Rel(moduleDir, path)
	return name, err == nil
}

// Reads reports whether a file of the user's reaches the root module, and is not replaced there by one of the unit's own.
func (u *Unit) Reads(path string) bool {
	name, copied := u.NameOf(path)
	if !copied || u.Caches(path) || u.exclusionOf(path) != "" {
		return false
	}
	own := filepath.Join(u.Dir, name)
	return own == path || !filepath.IsLocal(name) || !u.copiesOwn(own)
}

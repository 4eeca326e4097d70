package testenv

import (
	"crypto/md5"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"hash/crc64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cosPageSize is that of COS.
const cosPageSize = 1000

type cosBucket struct {
	versioned bool
	// objects have their versions newest first.
	objects map[string][]cosObject
}

type cosObject struct {
	version string
	time    time.Time
	deleted bool
	data    []byte
	// header has what a download repeats of the upload's.
	header http.Header
}

type cosRefusal struct {
	status int
	code   string
}

func (r *cosRefusal) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/xml")
	w.WriteHeader(r.status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>refused by the stand-in</Message></Error>", r.code)
}

// Put stores an object as another tool would, with md5 in Terraform's header unless that is "".
func (c *COS) Put(bucket, key string, data []byte, md5 string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	header := http.Header{}
	if md5 != "" {
		header.Set("X-Cos-Meta-Md5", md5)
	}
	c.store(c.buckets[bucket], key, cosObject{data: data, header: header})
}

// Object returns what is stored, and the headers that it was uploaded with.
func (c *COS) Object(bucket, key string) ([]byte, http.Header) {
	c.mu.Lock()
	defer c.mu.Unlock()
	object, _ := c.buckets[bucket].find(key, "")
	return object.data, object.header
}

func (c *COS) store(b *cosBucket, key string, object cosObject) {
	object.time = time.Now().UTC().Truncate(time.Second)
	switch {
	case b.versioned:
		c.versions++
		object.version = base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%020d", c.versions))
		b.objects[key] = slices.Insert(b.objects[key], 0, object)
	case object.deleted:
		delete(b.objects, key)
	default:
		object.version = "null"
		b.objects[key] = []cosObject{object}
	}
}

// find returns the live object for the version "".
func (b *cosBucket) find(key, version string) (cosObject, bool) {
	for _, object := range b.objects[key] {
		if version == "" || version == object.version {
			return object, !object.deleted
		}
	}
	return cosObject{}, false
}

func (c *COS) serveBucket(w http.ResponseWriter, r *http.Request, name, domain string, body []byte) *cosRefusal {
	b := c.buckets[name]
	inRegion := strings.Contains(domain, "."+COSRegion+".") || strings.Contains(domain, ".accelerate.")
	if b == nil || !inRegion {
		return &cosRefusal{http.StatusNotFound, "NoSuchBucket"}
	}
	if refusal := c.checkQSign(r); refusal != nil {
		return refusal
	}
	key := strings.TrimPrefix(r.URL.Path, "/")
	query := r.URL.Query()
	switch {
	case r.Method == http.MethodGet && key == "" && query.Has("versions"):
		b.listVersions(w, query.Get("prefix"))
	case r.Method == http.MethodGet && key == "":
		b.list(w, query)
	case r.Method == http.MethodGet:
		object, found := b.find(key, query.Get("versionId"))
		if !found {
			return &cosRefusal{http.StatusNotFound, "NoSuchKey"}
		}
		maps.Copy(w.Header(), object.header)
		w.Header().Set("Content-Length", strconv.Itoa(len(object.data)))
		_, _ = w.Write(object.data)
	case r.Method == http.MethodPut && key != "":
		return c.upload(w, r, b, key, body)
	case r.Method == http.MethodDelete && key != "":
		c.store(b, key, cosObject{deleted: true})
		w.WriteHeader(http.StatusNoContent)
	default:
		return &cosRefusal{http.StatusMethodNotAllowed, "MethodNotAllowed"}
	}
	return nil
}

func (c *COS) upload(w http.ResponseWriter, r *http.Request, b *cosBucket, key string, body []byte) *cosRefusal {
	sum := md5.Sum(body)
	_, exists := b.find(key, "")
	switch {
	case !slices.Contains([]string{"", base64.StdEncoding.EncodeToString(sum[:])}, r.Header.Get("Content-Md5")):
		return &cosRefusal{http.StatusBadRequest, "BadDigest"}
	case !slices.Contains([]string{"", "default", "private", "public-read"}, r.Header.Get("X-Cos-Acl")),
		!slices.Contains([]string{"", "AES256"}, r.Header.Get("X-Cos-Server-Side-Encryption")):
		return &cosRefusal{http.StatusBadRequest, "InvalidArgument"}
	case exists && !b.versioned && r.Header.Get("X-Cos-Forbid-Overwrite") == "true":
		return &cosRefusal{http.StatusConflict, "FileAlreadyExists"}
	}
	kept := http.Header{}
	for name, values := range r.Header {
		if strings.HasPrefix(name, "X-Cos-Meta-") || name == "X-Cos-Acl" || name == "X-Cos-Server-Side-Encryption" {
			kept[name] = values
		}
	}
	kept.Set("X-Cos-Hash-Crc64ecma", strconv.FormatUint(crc64.Checksum(body, crc64.MakeTable(crc64.ECMA)), 10))
	c.store(b, key, cosObject{data: body, header: kept})
	maps.Copy(w.Header(), kept)
	return nil
}

func (b *cosBucket) keysBelow(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(b.objects)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
}

func (b *cosBucket) list(w http.ResponseWriter, query url.Values) {
	type entry struct {
		Key  string
		Size int
	}
	var page struct {
		IsTruncated bool
		NextMarker  string `xml:",omitempty"`
		Contents    []entry
	}
	for _, key := range b.keysBelow(query.Get("prefix")) {
		object, live := b.find(key, "")
		if !live || key <= query.Get("marker") {
			continue
		}
		if len(page.Contents) == cosPageSize {
			page.IsTruncated = true
			page.NextMarker = page.Contents[cosPageSize-1].Key
			break
		}
		page.Contents = append(page.Contents, entry{key, len(object.data)})
	}
	_ = xml.NewEncoder(w).EncodeElement(page, xml.StartElement{Name: xml.Name{Local: "ListBucketResult"}})
}

// listVersions gives them all in one page.
func (b *cosBucket) listVersions(w http.ResponseWriter, prefix string) {
	type entry struct {
		Key          string
		VersionID    string `xml:"VersionId"`
		IsLatest     bool
		LastModified time.Time
		Size         int
	}
	var page struct{ Version, DeleteMarker []entry }
	for _, key := range b.keysBelow(prefix) {
		for i, object := range b.objects[key] {
			listed := entry{key, object.version, i == 0, object.time, len(object.data)}
			if object.deleted {
				page.DeleteMarker = append(page.DeleteMarker, listed)
			} else {
				page.Version = append(page.Version, listed)
			}
		}
	}
	_ = xml.NewEncoder(w).EncodeElement(page, xml.StartElement{Name: xml.Name{Local: "ListVersionsResult"}})
}

package rest

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

// AcceptGzip asks for compression as net/http would, but leaves the expansion to ReadBody, which bounds it.
func AcceptGzip(header http.Header) {
	if header.Get("Accept-Encoding") == "" {
		header.Set("Accept-Encoding", "gzip")
	}
}

// ReadBody reads an answer's body within the limits on a state. It marks an answer that was compressed as net/http does.
func ReadBody(response *http.Response, body io.Reader) ([]byte, error) {
	data, err := textenc.MaxState.ReadSized(body, response.ContentLength)
	isCompressed := strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip")
	if err == nil && isCompressed && len(data) > 0 {
		response.Header.Del("Content-Encoding")
		response.Uncompressed = true
		data, err = textenc.MaxState.Gunzip(data)
	}
	if errors.Is(err, textenc.ErrTooLarge) {
		return nil, fmt.Errorf("the answer is %w", err)
	}
	return data, err
}

package testenv

import (
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
)

// HTTPState is a server for the http backend, with a state and a lock at every path.
// It checks Content-MD5, and the lock's ID on a write and on an unlock that has a body.
type HTTPState struct {
	URL string

	mu                 sync.Mutex
	states, locks      map[string][]byte
	username, password string
	faults             []*HTTPFault
	requests           []string
}

// HTTPFault spoils some requests. With no Status, Cut or Hang it only calls Before.
type HTTPFault struct {
	Method string // "" is any
	Skip   int    // matching requests to let through first
	Times  int    // 0 is once; negative is for ever

	Before func() // runs when the request has arrived
	Act    bool   // do what the request asks, so that only the answer is spoilt
	Status int    // answer with this
	Cut    bool   // close the connection
	Hang   bool   // say nothing until the client leaves
}

// StartHTTPState starts the server on loopback. It ends with the test.
func StartHTTPState(t testing.TB) *HTTPState {
	t.Helper()
	s := &HTTPState{states: map[string][]byte{}, locks: map[string][]byte{}}
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Block is the backend block for the state at path, such as "/app".
func (s *HTTPState) Block(path string) string {
	return fmt.Sprintf("backend \"http\" {\n  address = %[1]q\n  lock_address = %[1]q\n  unlock_address = %[1]q\n}", s.URL+path)
}

// StateURL names the state at path with its locking, and with retries that do not wait.
func (s *HTTPState) StateURL(path string) string {
	return fmt.Sprintf("%s?lock_address=%[2]s&unlock_address=%[2]s&retry_wait_min=0", s.URL+path, url.QueryEscape(s.URL+path))
}

func (s *HTTPState) do(action func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	action()
}

// RequireAuth refuses all other credentials from now on.
func (s *HTTPState) RequireAuth(username, password string) {
	s.do(func() {
		s.username = username
		s.password = password
	})
}

// State returns what is stored at path, or nil.
func (s *HTTPState) State(path string) (data []byte) {
	s.do(func() { data = s.states[path] })
	return data
}

// SetState stores data, whoever holds the lock.
func (s *HTTPState) SetState(path string, data []byte) { s.do(func() { s.states[path] = data }) }

// LockInfo returns the holder's info, or nil if path is not locked.
func (s *HTTPState) LockInfo(path string) (info []byte) {
	s.do(func() { info = s.locks[path] })
	return info
}

// SetLockInfo locks path with info, which need not be readable. Nil unlocks it.
func (s *HTTPState) SetLockInfo(path string, info []byte) { s.do(func() { s.locks[path] = info }) }

// Inject adds a fault. Of those that are due, the earliest takes a request.
func (s *HTTPState) Inject(fault HTTPFault) { s.do(func() { s.faults = append(s.faults, &fault) }) }

// Heal removes all faults.
func (s *HTTPState) Heal() { s.do(func() { s.faults = nil }) }

// Requests returns the method of each request so far.
func (s *HTTPState) Requests() (methods []string) {
	s.do(func() { methods = slices.Clone(s.requests) })
	return methods
}

func (s *HTTPState) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var fault HTTPFault
	s.do(func() { fault = s.arrive(r.Method) })
	if fault.Before != nil {
		fault.Before()
	}
	var status int
	var reply []byte
	if fault.Act || (fault.Status == 0 && !fault.Cut && !fault.Hang) {
		s.do(func() { status, reply = s.act(r, body) })
	}
	switch {
	case fault.Cut:
		panic(http.ErrAbortHandler)
	case fault.Hang:
		<-r.Context().Done()
	case fault.Status != 0:
		w.WriteHeader(fault.Status)
	default:
		w.Header().Set("Content-MD5", contentMD5(reply))
		w.WriteHeader(status)
		_, _ = w.Write(reply)
	}
}

func (s *HTTPState) arrive(method string) HTTPFault {
	s.requests = append(s.requests, method)
	for i, fault := range s.faults {
		if fault.Method != "" && fault.Method != method {
			continue
		}
		fault.Skip--
		if fault.Skip >= 0 {
			continue
		}
		if fault.Times == 0 || fault.Times == 1 {
			s.faults = slices.Delete(s.faults, i, i+1)
		}
		fault.Times--
		return *fault
	}
	return HTTPFault{}
}

func (s *HTTPState) act(r *http.Request, body []byte) (status int, reply []byte) {
	path := r.URL.Path
	lock := s.locks[path]
	if username, password, _ := r.BasicAuth(); s.username != "" && (username != s.username || password != s.password) {
		return http.StatusUnauthorized, nil
	}
	if len(body) > 0 && r.Header.Get("Content-MD5") != contentMD5(body) {
		return http.StatusBadRequest, nil
	}
	switch r.Method {
	case http.MethodGet:
		if s.states[path] == nil {
			return http.StatusNotFound, nil
		}
		return http.StatusOK, s.states[path]
	case http.MethodPost:
		if r.URL.Query().Get("ID") != lockID(lock) {
			return http.StatusConflict, lock
		}
		s.states[path] = body
	case "LOCK":
		if lock != nil {
			return http.StatusLocked, lock
		}
		s.locks[path] = body
	case "UNLOCK":
		if lock != nil && len(body) > 0 && lockID(body) != lockID(lock) {
			return http.StatusConflict, lock
		}
		delete(s.locks, path)
	default:
		return http.StatusMethodNotAllowed, nil
	}
	return http.StatusOK, nil
}

func lockID(info []byte) string {
	var parsed struct{ ID string }
	_ = json.Unmarshal(info, &parsed) // Unreadable info has no ID.
	return parsed.ID
}

func contentMD5(data []byte) string {
	sum := md5.Sum(data)
	return base64.StdEncoding.EncodeToString(sum[:])
}

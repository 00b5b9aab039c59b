// Package suites holds the end-to-end suites, behind the build tag e2e. Run them with make e2e.
// They use only seatrial's public API, as a user's would.
package suites

package images

import "net/http"

// Transport goes through the user's proxy, and trusts the extra authorities.
func (s *Store) Transport() http.RoundTripper { return s.transport }

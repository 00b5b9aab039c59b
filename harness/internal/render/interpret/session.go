package interpret

// Session runs a program for one rendering after another, and remembers what it has seen of the values. It is for one goroutine at a time.
// Templates can change what they are given, so the scopes must be the session's own.
type Session struct {
	program *Program
	host    Host
	helm    int

	// scope and root are those of the file that is being run or checked.
	scope   Scope
	root    *valuePath
	running *execution

	// values is by the number of a path. An entry holds if it is no older than the validFrom of the path's lifetime.
	values    []knownValue
	clock     uint32
	validFrom [lifetimes]uint32
}

// Scope is what the files of one chart get as their dot.
type Scope struct {
	// Chart tells it from the scopes of the program's other charts.
	Chart string
	Data  any
}

type knownValue struct {
	value any
	// digests has 0 for one that has not been worked out.
	digests [aspects]uint64
	since   uint32
	// notedAt is the start of the latest run that has noted each aspect.
	notedAt [aspects]uint32
}

// NewSession is followed by Start.
func (p *Program) NewSession() *Session {
	s := &Session{program: p}
	s.Forget()
	return s
}

// Start begins a rendering by a major version of Helm. All of its scopes but their .Values may differ from those of the one before.
func (s *Session) Start(host Host, helm int) {
	s.host, s.helm = host, helm
	s.outdate(forRendering)
}

// Forget is for when the values have changed.
func (s *Session) Forget() { s.outdate(forValues) }

func (s *Session) outdate(longest lifetime) {
	s.clock++
	for each := range longest + 1 {
		s.validFrom[each] = s.clock
	}
}

func (s *Session) begin(scope Scope) {
	if s.root == nil || scope.Chart != s.scope.Chart {
		s.root = s.program.child(s.program.scopes, step{name: scope.Chart})
	}
	s.scope = scope
	s.outdate(forRun)
}

// Holding gives a test of whether a file would give an earlier result again in a scope, as far as that does not depend on the Host.
func (s *Session) Holding(scope Scope) func(*Result) bool {
	s.begin(scope)
	return s.holds
}

func (s *Session) holds(result *Result) bool {
	if !result.Repeatable() || result.helm != 0 && result.helm != s.helm {
		return false
	}
	for _, seen := range result.reads {
		if s.digest(seen.at, seen.aspect) != seen.digest {
			return false
		}
	}
	return true
}

// known is valid until the next call.
func (s *Session) known(at *valuePath) *knownValue {
	if int(at.number) >= len(s.values) {
		s.values = append(s.values, make([]knownValue, int(s.program.paths.Load())+1-len(s.values))...)
	}
	return &s.values[at.number]
}

func (s *Session) resolved(at *valuePath) *knownValue {
	if known := s.known(at); known.since >= s.validFrom[at.lifetime] {
		return known
	}
	value := s.scope.Data
	if at != s.root {
		value = at.step.from(s.resolved(at.parent).value)
	}
	known := s.known(at)
	known.value, known.digests, known.since = value, [aspects]uint64{}, s.clock
	return known
}

func (s *Session) digest(at *valuePath, seen aspect) uint64 {
	known := s.resolved(at)
	if known.digests[seen] == 0 {
		known.digests[seen] = digestOfAspect(known.value, seen)
	}
	return known.digests[seen]
}

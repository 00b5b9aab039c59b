package facts

import "github.com/seatrial/seatrial/harness/internal/manifest"

// IdleAccount is an ordinary ServiceAccount of the chart that no pod runs as.
func (s Step) IdleAccount() (manifest.Object, bool) {
	type idle manifest.Object
	account := once(s, func() idle {
		used := map[string]bool{}
		for _, object := range s.Manifest {
			used[object.Account] = true
		}
		for _, object := range s.Manifest {
			if object.Ref.Kind() == "ServiceAccount" && s.Order.IsOrdinary(object) && !used[object.Ref.Name()] {
				return idle(object)
			}
		}
		return idle{}
	})
	return manifest.Object(account), account.Ref != ""
}

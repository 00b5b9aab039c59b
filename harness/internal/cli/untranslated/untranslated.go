// Package untranslated keeps kubectl's library from loading its translations, which takes a sixth of the time of a small lint.
// That happens as kubectl's packages are initialized, so this must come first. Go initializes packages in the order of their paths.
package untranslated

import "k8s.io/kubectl/pkg/util/i18n"

func init() {
	_ = i18n.SetLoadTranslationsFunc(func() error { return nil }) // if it is too late, only time is lost
}

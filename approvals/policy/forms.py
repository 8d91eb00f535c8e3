from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from core.console.forms import ActionForm, ProseField


class SignForm(ActionForm):
    carries = ("digest",)

    password = forms.CharField(
        label=_("Your password"), strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def explanation(self) -> list[str]:
        words = {"number": self.subject.number, "digest": self.subject.digest[:12]}
        return [
            gettext("You are signing version %(number)d, whose digest begins %(digest)s.") % words,
            gettext("Yours is the second signature. It comes into force at once, for waiting reviews too.")
            if self.subject.signatures.all()
            else gettext("Nothing changes until the other signer has signed too."),
        ]

    def clean_password(self) -> str:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(_("That is not your password."))
        return ""


class WithdrawForm(ActionForm):
    reason = ProseField(label=_("Reason"), help_text=_("The signers will read it."))

    def explanation(self) -> list[str]:
        return [gettext("This version can then never be signed. The policy in force stays as it is.")]

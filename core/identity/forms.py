from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import UsernameField
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from core.console.forms import ActionForm
from core.identity.models import Scope, User
from core.identity.roles import Role

NEW_PASSWORD = forms.PasswordInput({"autocomplete": "new-password"})


class PasswordForm(ActionForm):
    password = forms.CharField(label=_("Password"), strip=False, widget=NEW_PASSWORD)
    again = forms.CharField(label=_("Password again"), strip=False, widget=NEW_PASSWORD)

    def clean_password(self) -> str:
        person = self.subject or User(username=self.data.get("username", ""))
        password_validation.validate_password(self.cleaned_data["password"], person)
        return self.cleaned_data["password"]

    def clean_again(self) -> str:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError(_("The two passwords differ."))
        return self.cleaned_data["again"]


class PersonForm(ActionForm):
    first_name = forms.CharField(label=_("Given name"), max_length=150, required=False)
    last_name = forms.CharField(label=_("Family name"), max_length=150, required=False)
    email = forms.EmailField(label=_("Email address"), max_length=254, required=False)
    roles = forms.MultipleChoiceField(
        label=_("Roles"), choices=Role.choices, widget=forms.CheckboxSelectMultiple, required=False
    )
    is_superuser = forms.BooleanField(
        label=_("Superuser"),
        help_text=_("Manages people and may look at everything. Signs and approves only with a role."),
        required=False,
    )
    is_active = forms.BooleanField(label=_("May sign in"), required=False, initial=True)

    def prepare(self) -> None:
        if person := self.subject:
            details = {name: getattr(person, name) for name in self.fields if name != "roles"}
            self.initial = details | {"roles": [group.name for group in person.groups.all()]}

    @property
    def details(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if name != "again"}


class NewPersonForm(PersonForm, PasswordForm):
    username = UsernameField(label=_("Username"), max_length=150, validators=[User.username_validator])
    field_order = ["username", "email", "first_name", "last_name"]

    def clean_username(self) -> str:
        if User.objects.filter(username__iexact=self.cleaned_data["username"]).exists():
            raise forms.ValidationError(_("Someone has this username."))
        return self.cleaned_data["username"]


class NewKeyForm(ActionForm):
    name = forms.CharField(label=_("Name"), help_text=_("The system that will use it."), max_length=100)
    scopes = forms.MultipleChoiceField(
        label=_("What it may do"), choices=Scope.choices, initial=Scope.values, widget=forms.CheckboxSelectMultiple
    )


class RevokeForm(ActionForm):
    def explanation(self) -> list[str]:
        return [
            gettext("The key, and every customer token made with it, stops working at once. This cannot be undone.")
        ]

import pytest


@pytest.fixture
def staff(db, django_user_model):
    """Gives a test client that is logged in with a role, under that role's name."""
    from django.test import Client

    from docflow.dashboard import roles

    roles.create_roles()  # a test with real transactions may have emptied the tables

    def log_in(role):
        user, browser = django_user_model(username=role), Client()
        roles.assign(user, role)
        browser.force_login(user)
        return browser

    return log_in


@pytest.fixture
def administrator(staff):
    return staff("administrator")

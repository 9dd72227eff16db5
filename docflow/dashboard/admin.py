"""Django finds this module by its name, and with it the admin's forms."""

from django.contrib import admin
from django.contrib.auth.models import Group, User
from django_q.admin import Failure, Schedule, Success

from docflow.accounts.models import Client
from docflow.dashboard.clients import ClientAdmin
from docflow.dashboard.staff import StaffAdmin
from docflow.dashboard.watches import WatchAdmin
from docflow.watch.models import Watch

admin.site.unregister([User, Group, Failure, Schedule, Success])
admin.site.register(Client, ClientAdmin)
admin.site.register(User, StaffAdmin)
admin.site.register(Watch, WatchAdmin)

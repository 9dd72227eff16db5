"""Django finds this module by its name, and with it the admin's pages."""

from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group, User
from django_q.admin import Failure, Schedule, Success
from unfold import forms
from unfold.admin import ModelAdmin

from docflow.dashboard.jobs import JobAdmin
from docflow.dashboard.workers import WorkerAdmin
from docflow.jobs.models import Job
from docflow.workers.models import Worker


class ThemedUserAdmin(UserAdmin, ModelAdmin):
    form = forms.UserChangeForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm


class ThemedGroupAdmin(GroupAdmin, ModelAdmin):
    pass


admin.site.unregister([User, Group, Failure, Schedule, Success])
admin.site.register(User, ThemedUserAdmin)
admin.site.register(Group, ThemedGroupAdmin)
admin.site.register(Job, JobAdmin)
admin.site.register(Worker, WorkerAdmin)

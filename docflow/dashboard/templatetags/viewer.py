from django import template
from django.utils.html import format_html_join

from docflow.dashboard.viewer import Fragment

register = template.Library()


@register.filter
def marked(fragments: list[Fragment]) -> str:
    """The text of a cell or a field, with its unsure words and its hits marked."""
    return format_html_join("", '<span class="{1}">{0}</span>', fragments)

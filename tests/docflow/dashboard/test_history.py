def test_the_admins_history_page_leads_to_the_activity_log(administrator, owner):
    response = administrator.get(f"/admin/accounts/client/{owner.pk}/history/")

    assert response.headers["Location"] == "/admin/activity/"

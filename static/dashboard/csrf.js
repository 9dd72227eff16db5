// A login in another tab changes the CSRF secret, and Django would refuse this page's forms.
// For every page, the login and the admin's own forms included.

{
  const currentSecret = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  const secretAtLoad = currentSecret();

  document.addEventListener("formdata", ({ formData }) => {
    const [token, secret] = [formData.get("csrfmiddlewaretoken"), currentSecret()];
    if (!token || !secret || secret === secretAtLoad) return;
    formData.set("csrfmiddlewaretoken", secret);
    formData.set("page_token", token); // the server tells a repeated form by its page's token
  });
}
